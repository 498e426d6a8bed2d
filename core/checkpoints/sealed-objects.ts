import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { Hub } from "../hub.ts";
import { createCipher, generateKey } from "../secrets/cipher.ts";

export interface SealedObject {
  objectKey: string;
  sealedKey: string;
}

/** Each object has a key of its own, so that rotating the hub's key rewrites rows and no objects. */
export async function putSealed(hub: Hub, content: Buffer): Promise<SealedObject> {
  const key = generateKey();
  const objectKey = `checkpoints/${randomUUID()}`;
  await hub.objects.put(objectKey, Readable.from([createCipher(key).encryptBytes(content)]));
  return { objectKey, sealedKey: hub.cipher.encrypt(key) };
}

export async function getSealed(hub: Hub, { objectKey, sealedKey }: SealedObject): Promise<Buffer | undefined> {
  const stored = await hub.objects.get(objectKey);
  return stored && createCipher(hub.cipher.decrypt(sealedKey)).decryptBytes(await buffer(stored));
}
