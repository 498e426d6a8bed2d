import { createCipheriv, createDecipheriv, randomBytes } from "node:crypto";
import { Refusal } from "../errors.ts";

const ALGORITHM = "aes-256-gcm";
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Keep what `encrypt` gives in a text column whose name begins with `sealed`: that is how a new key finds it. */
export interface Cipher {
  encrypt(plain: string): string;
  decrypt(sealed: string): string;
  encryptBytes(plain: Buffer): Buffer;
  decryptBytes(sealed: Buffer): Buffer;
}

export const generateKey = (): string => randomBytes(32).toString("hex");

/** A sealed value is nonce, ciphertext and tag; as text, in base64. */
export function createCipher(hexKey: string): Cipher {
  const key = Buffer.from(hexKey, "hex");

  function encryptBytes(plain: Buffer): Buffer {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(ALGORITHM, key, nonce);
    return Buffer.concat([nonce, cipher.update(plain), cipher.final(), cipher.getAuthTag()]);
  }

  function decryptBytes(sealed: Buffer): Buffer {
    try {
      const decipher = createDecipheriv(ALGORITHM, key, sealed.subarray(0, NONCE_BYTES), { authTagLength: TAG_BYTES });
      decipher.setAuthTag(sealed.subarray(-TAG_BYTES));
      return Buffer.concat([decipher.update(sealed.subarray(NONCE_BYTES, -TAG_BYTES)), decipher.final()]);
    } catch {
      throw new Refusal(
        "CONFLICT",
        "A stored secret cannot be decrypted: ROUSE_SECRET_KEY is not the key it was saved with.",
      );
    }
  }

  return {
    encrypt: (plain) => encryptBytes(Buffer.from(plain)).toString("base64"),
    decrypt: (sealed) => decryptBytes(Buffer.from(sealed, "base64")).toString(),
    encryptBytes,
    decryptBytes,
  };
}
