import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { writeBackup } from "../../../core/backup/write-backup.ts";
import { Refusal } from "../../../core/errors.ts";
import { openObjectStore } from "../services/objects.ts";
import { openOffline } from "../services/open-offline.ts";
import { backupSecrets } from "../services/storage.ts";

export async function backup(given: string | undefined, options: { secrets: boolean }): Promise<void> {
  const file = resolve(given ?? `rouse-${new Date().toISOString().slice(0, 19).replaceAll(":", "")}.tar.gz`);
  if (existsSync(file)) throw new Refusal("CONFLICT", `${file} exists already. Name a new file.`);
  if (!existsSync(dirname(file))) throw new Refusal("NOT_FOUND", `There is no folder ${dirname(file)}.`);
  await using resources = new AsyncDisposableStack();
  const { config, data, ...storage } = await openOffline(process.env, resources);
  const secrets = { ...backupSecrets(config, data), ...(options.secrets ? {} : { kept: {} }) };
  const { objects, missing } = await writeBackup(storage, file, secrets, await openObjectStore(config, data));

  console.log(`Backed up the database and ${objects} attachments and checkpoints to ${file}`);
  if (missing.size > 0) {
    console.error(`${missing.size} more are not in the object store. Check that this command has the hub's settings.`);
    process.exitCode = 1;
  }
  console.log(
    secrets.kept["secret-key"]
      ? "It holds the key to the stored secrets, so keep it as private as they are."
      : "It does not hold the secret key, which a restore needs as ROUSE_SECRET_KEY.",
  );
}
