import { createHmac, timingSafeEqual } from "node:crypto";

/** Whether `signature` is `prefix` and then the text's HMAC-SHA256 in hex. */
export function isSignedWith(secret: string, text: string, signature: unknown, prefix = ""): boolean {
  const expected = Buffer.from(prefix + createHmac("sha256", secret).update(text).digest("hex"));
  const given = Buffer.from(String(signature));
  return given.length === expected.length && timingSafeEqual(given, expected);
}
