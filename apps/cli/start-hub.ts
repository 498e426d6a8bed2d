import { dataDirectory } from "../../bin/places.mjs";
import { type Clock, systemClock } from "../../core/clock.ts";
import { type Environment, readConfig } from "../../core/config.ts";
import { releaseBallast, reserveBytes } from "../../core/hosts/ballast.ts";
import { freeBytes } from "../../core/hosts/disk-use.ts";
import type { Hub } from "../../core/hub.ts";
import { createDataFolder } from "./data-folder.ts";
import { openStores } from "./services/stores.ts";

export type Role = "all" | "web" | "worker";

export interface RunningHub {
  hub: Hub;
  url: string;
  /** Hands running turns over, and stops what was started. */
  stop(): Promise<void>;
}

export async function startHub(env: Environment, role: Role = "all", clock: Clock = systemClock): Promise<RunningHub> {
  const config = readConfig(env);
  await using resources = new AsyncDisposableStack();
  createDataFolder(dataDirectory(env));
  // On a full disk the database would not start.
  releaseBallast(dataDirectory(env), freeBytes(dataDirectory(env)), reserveBytes(config));
  // The bulk of the code loads while the stores start.
  const loading = import("./run-hub.ts");
  loading.catch(() => {});
  resources.use(await openStores(config, dataDirectory(env)));
  const hub = await (await loading).runHub(config, env, role, clock, resources);
  const started = resources.move();
  return { hub, url: hub.url, stop: () => started.disposeAsync() };
}
