import { dataDirectory } from "../../../bin/places.mjs";
import type { Storage } from "../../../core/backup/write-backup.ts";
import { type Config, type Environment, readConfig } from "../../../core/config.ts";
import { createDataFolder } from "../data-folder.ts";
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
