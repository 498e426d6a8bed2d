import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Sql, TransactionSql } from "postgres";
import { Refusal } from "../errors.ts";
import { createFolderStore, type ObjectStore } from "../store/object-store.ts";
import { type Manifest, PARTS, packArchive } from "./archive.ts";
import { readSchemaVersion } from "./database-state.ts";
import type { PostgresTool } from "./postgres-tools.ts";

/** A hub's stores, as seen without starting it. */
export interface Storage {
  sql: Sql;
  tool: PostgresTool;
  /** An empty private folder with room for a copy of everything. */
  scratch: string;
}

export interface BackupCounts {
  objects: number;
  missingObjects: number;
}

/** Layers are left out: snapshots, images and caches can be built again. */
async function copyObjects(tx: TransactionSql, from: ObjectStore, to: ObjectStore): Promise<BackupCounts> {
  // Checkpoints go first, since a running hub replaces them.
  const rows = await tx`select object_key as key from checkpoints where object_key is not null
    union all select 'attachments/' || id from attachments`;
  let objects = 0;
  for (const { key } of rows) {
    const content = await from.get(key);
    if (content) await to.put(key, content).then(() => objects++);
  }
  return { objects, missingObjects: rows.length - objects };
}

/** Saves one moment of a hub, which may be running. Without `objects`, the database alone. */
export async function writeBackup(
  { sql, tool, scratch }: Storage,
  file: string,
  secrets: Pick<Manifest, "keyCheck" | "kept">,
  objects?: ObjectStore,
): Promise<BackupCounts | undefined> {
  const schemaVersion = await readSchemaVersion(sql);
  if (!schemaVersion)
    throw new Refusal("NOT_FOUND", "No hub has used this database. Check ROUSE_DATA and DATABASE_URL.");
  const manifest: Manifest = { format: 1, createdAt: new Date().toISOString(), schemaVersion, ...secrets };
  await writeFile(join(scratch, PARTS.manifest), JSON.stringify(manifest, null, 2));

  const counts = await sql.begin(async (tx) => {
    await tx`set transaction isolation level repeatable read, read only`;
    await tx`set local idle_in_transaction_session_timeout = 0`;
    const [moment] = await tx`select pg_export_snapshot() as id`;
    const copied = objects && (await copyObjects(tx, objects, createFolderStore(join(scratch, PARTS.objects))));
    const plain = ["--no-owner", "--no-privileges", "--no-comments"];
    await tool("pg_dump", [...plain, `--snapshot=${moment?.id}`, `--file=${join(scratch, PARTS.database)}`]);
    return copied;
  });
  await packArchive(scratch, file);
  return counts;
}
