import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { Refusal } from "../errors.ts";

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

export interface Cipher {
  encrypt(plain: string): string;
  decrypt(sealed: string): string;
}

/** A sealed value is the base64 of nonce, ciphertext and tag. */
export function createCipher(hexKey: string): Cipher {
  const key = Buffer.from(hexKey, "hex");
  return {
    encrypt(plain) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(ALGORITHM, key, nonce);
      return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]).toString("base64");
    },
    decrypt(sealed) {
      const bytes = Buffer.from(sealed, "base64");
      try {
        const decipher = createDecipheriv(ALGORITHM, key, bytes.subarray(0, NONCE_BYTES));
        decipher.setAuthTag(bytes.subarray(-TAG_BYTES));
        return Buffer.concat([decipher.update(bytes.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]).toString();
      } catch {
        throw new Refusal(
          "CONFLICT",
          "A stored secret cannot be decrypted: ROUSE_SECRET_KEY is not the key it was saved with.",
        );
      }
    },
  };
}
