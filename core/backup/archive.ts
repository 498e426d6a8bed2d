import { hash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { readFile, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { z } from "zod";
import { describeError, Refusal } from "../errors.ts";
import { startProgram, succeeded } from "../run-program.ts";

/** What a backup's tar file holds. */
export const PARTS = { manifest: "manifest.json", database: "database.sql", objects: "objects" };

const manifestSchema = z.object({
  format: z.literal(1),
  createdAt: z.string(),
  schemaVersion: z.number(),
  /** Tells the right key from a wrong one, and gives neither away. */
  keyCheck: z.string().optional(),
  /** By file name, what the hub had generated and kept in its data folder. */
  kept: z.object({ "secret-key": z.string(), token: z.string() }).partial(),
});

export type Manifest = z.infer<typeof manifestSchema>;

export const keyCheckOf = (key: string): string => hash("sha256", `rouse key check ${key.toLowerCase()}`).slice(0, 16);

/** The file appears whole or not at all. */
export async function packArchive(folder: string, file: string): Promise<void> {
  const draft = `${file}.${process.pid}.partial`;
  try {
    const tar = startProgram(["tar", "--create", "--directory", folder, "."]);
    const output = createWriteStream(draft, { mode: 0o600, flush: true });
    await Promise.all([pipeline(tar.stdout, createGzip({ level: 3 }), output), succeeded(tar)]);
    await rename(draft, file);
  } finally {
    await rm(draft, { force: true });
  }
}

export async function unpackArchive(file: string, folder: string): Promise<Manifest> {
  try {
    const tar = startProgram(["tar", "--extract", "--no-same-owner", "--ignore-zeros", "--directory", folder]);
    await Promise.all([pipeline(createReadStream(file), createGunzip(), tar.stdin), succeeded(tar)]);
    const manifest = manifestSchema.safeParse(JSON.parse(await readFile(join(folder, PARTS.manifest), "utf8")));
    if (manifest.success) return manifest.data;
    throw new Error("its manifest is of an unknown format");
  } catch (error) {
    throw new Refusal("BAD_REQUEST", `${file} cannot be read as a backup of Rouse: ${describeError(error)}`);
  }
}
