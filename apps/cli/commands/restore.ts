import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { keyCheckOf, unpackArchive } from "../../../core/backup/archive.ts";
import { latestSchemaVersion, readSchemaVersion, requireStoppedHub } from "../../../core/backup/database-state.ts";
import { loadBackup } from "../../../core/backup/load-backup.ts";
import { Refusal } from "../../../core/errors.ts";
import { readKept } from "../data-folder.ts";
import { openObjectStore } from "../services/objects.ts";
import { openOffline } from "../services/open-offline.ts";
import { saveSafetyCopy } from "../services/storage.ts";

export async function restore(file: string, { replace }: { replace?: boolean }): Promise<void> {
  await using resources = new AsyncDisposableStack();
  const { config, data, ...storage } = await openOffline(process.env, resources);
  await requireStoppedHub(storage.sql, "restore");
  const isInUse = (await readSchemaVersion(storage.sql)) !== undefined;
  if (isInUse && !replace)
    throw new Refusal("CONFLICT", "This database holds a hub already. Restore into an empty one, or pass --replace.");

  const { createdAt, schemaVersion, keyCheck, kept } = await unpackArchive(file, storage.scratch);
  if (schemaVersion > latestSchemaVersion())
    throw new Refusal("CONFLICT", `${file} was written by a later release of Rouse. Restore it with that one.`);
  const key = config.ROUSE_SECRET_KEY ?? kept["secret-key"] ?? readKept(data, "secret-key");
  if (keyCheck && keyCheck !== keyCheckOf(key ?? ""))
    throw new Refusal("CONFLICT", "Set ROUSE_SECRET_KEY to the key that the hub had when this backup was made.");

  if (isInUse) console.log(`The database as it was is in ${await saveSafetyCopy(config, data, "restore")}`);
  await loadBackup(storage, await openObjectStore(config, data), isInUse);
  for (const [name, value] of Object.entries(kept))
    writeFileSync(join(data, name), `${value}\n`, { mode: 0o600, flush: true });
  console.log(`Restored the hub as it was at ${createdAt}. Start it with "rouse serve".`);
}
