import { glob, open, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sql, TransactionSql } from "postgres";
import { Refusal } from "../errors.ts";
import { createFolderStore, type ObjectStore } from "../store/object-store.ts";
import { type Manifest, PARTS, packArchive } from "./archive.ts";
import { copyEach } from "./copy-each.ts";
import { readSchemaVersion } from "./database-state.ts";
import type { PostgresTool } from "./postgres-tools.ts";

/** A hub's stores, as seen without starting it. */
export interface Storage {
  sql: Sql;
  tool: PostgresTool;
  /** An empty private folder with room for a copy of everything. */
  scratch: string;
}

export interface Copied {
  objects: number;
  /** The keys that the database names and the object store lacks. */
  missing: Set<string>;
}

const MAX_PASSES = 5;
const DUMP_HEADER_BYTES = 4096;

/** Makes `folder` hold the objects that `tx` names. Layers are left out: snapshots, images and caches can be built again. */
async function copyObjects(tx: TransactionSql, from: ObjectStore, folder: string): Promise<Copied> {
  // The latest checkpoints go first, since a running hub replaces them.
  const rows = await tx`(select object_key as key from checkpoints where object_key is not null order by saved_at desc)
    union all select 'attachments/' || id from attachments`;
  const wanted = new Set(rows.map(({ key }): string => key));
  const there = new Set(await Array.fromAsync(glob("*/*", { cwd: folder })));
  const to = createFolderStore(folder);
  for (const key of there.difference(wanted)) await to.remove(key);
  const missing = new Set<string>();
  await copyEach(wanted.difference(there), async (key) => {
    const content = await from.get(key);
    await (content ? to.put(key, content) : missing.add(key));
  });
  return { objects: wanted.size - missing.size, missing };
}

async function dumpDatabase({ tool, scratch }: Storage, snapshot: string): Promise<void> {
  const path = join(scratch, PARTS.database);
  await tool("pg_dump", ["--no-owner", "--no-privileges", "--no-comments", `--snapshot=${snapshot}`, `--file=${path}`]);
  // From version 17 on, pg_dump writes a setting that an older server refuses, even the one that was dumped.
  await using dump = await open(path, "r+");
  const { buffer } = await dump.read({ buffer: Buffer.alloc(DUMP_HEADER_BYTES) });
  const setting = buffer.indexOf("SET transaction_timeout");
  if (setting >= 0) await dump.write("-- ", setting);
}

/** Saves one moment of a hub, which may be running. Without `objects`, the database alone. */
export async function writeBackup(
  storage: Storage,
  file: string,
  secrets: Pick<Manifest, "keyCheck" | "kept">,
  objects?: ObjectStore,
): Promise<Copied> {
  const { sql, scratch } = storage;
  const schemaVersion = await readSchemaVersion(sql);
  if (!schemaVersion)
    throw new Refusal("NOT_FOUND", "No hub has used this database. Check ROUSE_DATA and DATABASE_URL.");
  const manifest: Manifest = { format: 1, createdAt: new Date().toISOString(), schemaVersion, ...secrets };
  await writeFile(join(scratch, PARTS.manifest), JSON.stringify(manifest, null, 2));

  let copied: Copied = { objects: 0, missing: new Set() };
  for (let pass = 1, isDumped = false; !isDumped; pass++) {
    isDumped = await sql.begin(async (tx) => {
      await tx`set transaction isolation level repeatable read, read only`;
      await tx`set local idle_in_transaction_session_timeout = 0`;
      const [moment] = await tx`select pg_export_snapshot() as id`;
      const missedBefore = copied.missing;
      if (objects) copied = await copyObjects(tx, objects, join(scratch, PARTS.objects));
      // What was replaced while the others were copied is there at a later moment, for which little is left to copy.
      if (pass < MAX_PASSES && !copied.missing.isSubsetOf(missedBefore)) return false;
      await dumpDatabase(storage, moment?.id);
      return true;
    });
  }
  await packArchive(scratch, file);
  return copied;
}
