import { dataDirectory } from "../../../bin/places.mjs";
import { readSchemaVersion } from "../../../core/backup/database-state.ts";
import type { Storage } from "../../../core/backup/write-backup.ts";
import { type Config, type Environment, readConfig } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { createDataFolder, readKept } from "../data-folder.ts";
import { installPrograms } from "../setup/set-up.ts";
import { openStorage } from "./storage.ts";
import { openStores } from "./stores.ts";

/** For the commands that work on a hub's stores without being a hub. The schema is left as it is. */
export async function openOffline(
  env: Environment,
  resources: AsyncDisposableStack,
): Promise<Storage & { config: Config; data: string }> {
  const config = readConfig(env);
  const data = dataDirectory(env);
  installPrograms(env);
  createDataFolder(data);
  resources.use(await openStores(config, data, false));
  return { config, data, ...(await openStorage(config, data, resources)) };
}

export async function requireKey(sql: Storage["sql"], config: Config, data: string): Promise<string> {
  const key = config.ROUSE_SECRET_KEY ?? readKept(data, "secret-key");
  if (key && (await readSchemaVersion(sql))) return key;
  throw new Refusal(
    "NOT_FOUND",
    "There is no hub with a key here. Check ROUSE_DATA, DATABASE_URL and ROUSE_SECRET_KEY.",
  );
}
