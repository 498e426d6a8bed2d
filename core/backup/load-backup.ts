import { createReadStream } from "node:fs";
import { glob } from "node:fs/promises";
import { join } from "node:path";
import type { ObjectStore } from "../store/object-store.ts";
import { PARTS } from "./archive.ts";
import { copyEach } from "./copy-each.ts";
import type { Storage } from "./write-backup.ts";

const DROP_HUB = "drop schema drizzle, public cascade; create schema public";
// The only host of a backup is this one, or is gone. Threads need not wait to see whether it reports.
const FORGET_ONLY_HOST = "delete from public.hosts where (select count(*) from public.hosts) = 1";
// Machines remember the fences given out since the backup. No thread has had a turn every second, so this is above them.
const RAISE_FENCES = `update public.threads
  set fence = greatest(fence, extract(epoch from now() - timestamptz '2026-01-01Z')) where fence > 0`;

/** Loads the backup that is unpacked in `scratch`. The database changes in one transaction, after the objects are in. */
export async function loadBackup(
  { tool, scratch }: Storage,
  objects: ObjectStore,
  isReplacing: boolean,
): Promise<void> {
  const cwd = join(scratch, PARTS.objects);
  const keys = await Array.fromAsync(glob("*/*", { cwd }));
  await copyEach(keys, (key) => objects.put(key, createReadStream(join(cwd, key))));
  await tool("psql", [
    ...["--no-psqlrc", "--quiet", "--single-transaction", "--set=ON_ERROR_STOP=1", "--set=VERBOSITY=terse"],
    ...(isReplacing ? [`--command=${DROP_HUB}`] : []),
    `--file=${join(scratch, PARTS.database)}`,
    `--command=${FORGET_ONLY_HOST}`,
    `--command=${RAISE_FENCES}`,
  ]);
}
