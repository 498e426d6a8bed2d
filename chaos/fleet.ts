import { mkdirSync, openSync } from "node:fs";
import { createDataFolder } from "../apps/cli/data-folder.ts";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { openStores } from "../apps/cli/services/stores.ts";
import type { Stage } from "../apps/demo/stage.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { cacheDirectory, dataDirectory, isRoot } from "../bin/places.mjs";
import { MINUTE_MS } from "../core/clock.ts";
import { readConfig } from "../core/config.ts";
import { createLocalDriver } from "../core/machines/local/local-driver.ts";
import { runProgram } from "../core/run-program.ts";
import { supervise } from "./processes.ts";

export const LEASE_SECONDS = 3;

export type Fleet = Awaited<ReturnType<typeof startFleet>>;

/** Two web processes and two workers on one host, with the database on a small disk of its own. */
export async function startFleet(stage: Stage, log: string) {
  await using resources = new AsyncDisposableStack();
  const env = {
    ...stage.env,
    ROUSE_LEASE_SECONDS: String(LEASE_SECONDS),
    ROUSE_MACHINE_IDLE_SECONDS: "5",
    ROUSE_LOG_LEVEL: "info",
  };
  const data = dataDirectory(env);
  createDataFolder(data);
  if (isRoot) {
    mkdirSync(postgresFolder(data));
    await runProgram(["mount", "--types=tmpfs", "--options=size=768m,mode=700", "chaos", postgresFolder(data)]);
    resources.defer(async () => void (await runProgram(["umount", "--lazy", postgresFolder(data)])));
  }
  resources.use(await openStores(readConfig(env), data));
  const logFile = openSync(log, "w");
  const processes = (["web", "web", "worker", "worker"] as const).map((role) => supervise(role, env, logFile));
  resources.defer(async () => void (await Promise.all(processes.map(({ stop }) => stop()))));
  await waitFor("the hub to start", () => processes.every(({ url }) => url), 5 * MINUTE_MS);

  const driver = createLocalDriver({ dataDirectory: data, cacheDirectory: cacheDirectory(env), allowedRanges: [] });
  const kept = resources.move();
  return {
    data,
    processes,
    webs: processes.filter(({ role }) => role === "web"),
    async findMachines(): Promise<{ all: string[]; running: string[] }> {
      const all = await driver.list();
      const shells = await Promise.allSettled(all.map(async (id) => (await driver.openShell(id)).destroy()));
      return { all, running: all.filter((_, index) => shells[index]?.status === "fulfilled") };
    },
    [Symbol.asyncDispose]: () => kept.disposeAsync(),
  };
}
