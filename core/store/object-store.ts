import { randomUUID } from "node:crypto";
import { createWriteStream } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** Large things that every worker must be able to reach. Keys are the hub's own, such as `attachments/ID`. */
export interface ObjectStore {
  /** The object appears whole or not at all. */
  put(key: string, content: Readable): Promise<void>;
  get(key: string): Promise<Readable | undefined>;
  remove(key: string): Promise<void>;
}

export function createFolderStore(root: string): ObjectStore {
  return {
    async put(key, content) {
      const path = join(root, key);
      const draft = `${path}.${randomUUID()}`;
      await mkdir(dirname(path), { recursive: true, mode: 0o700 });
      try {
        await pipeline(content, createWriteStream(draft, { flush: true }));
        await rename(draft, path);
      } finally {
        await rm(draft, { force: true });
      }
    },
    async get(key) {
      const file = await open(join(root, key)).catch((error) =>
        error.code === "ENOENT" ? undefined : Promise.reject(error),
      );
      return file?.createReadStream();
    },
    remove: (key) => rm(join(root, key), { force: true }),
  };
}
