import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { dataDirectory } from "../../bin/places.js";
import { type Clock, SECOND_MS, systemClock } from "../../core/clock.ts";
import { type Config, type Environment, readConfig } from "../../core/config.ts";
import type { Hub } from "../../core/hub.ts";
import { createDataFolder } from "./data-folder.ts";
import { openStores } from "./services/stores.ts";

export const ROLES = ["all", "web", "worker"] as const;
export type Role = (typeof ROLES)[number];

/** How long requests in flight get to finish. Streams never would. */
const DRAIN_MS = SECOND_MS;

export interface RunningHub {
  hub: Hub;
  url: string;
  /** Hands running turns over, and stops what was started. */
  stop(): Promise<void>;
}

async function listen(server: Server, { HOST, PORT }: Config, resources: AsyncDisposableStack): Promise<string> {
  await once(server.listen({ port: PORT, host: HOST, backlog: 4096 }), "listening").catch((cause) => {
    throw new Error(`The hub cannot listen on ${HOST}:${PORT}; check HOST and PORT`, { cause });
  });
  resources.defer(async () => {
    using _impatience = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
    await once(server.close(), "close");
  });
  const { address, port } = server.address() as AddressInfo;
  const host = ["0.0.0.0", "::"].includes(address) ? "127.0.0.1" : address;
  return `http://${host.includes(":") ? `[${host}]` : host}:${port}`;
}

export async function startHub(env: Environment, role: Role = "all", clock: Clock = systemClock): Promise<RunningHub> {
  const config = readConfig(env);
  await using resources = new AsyncDisposableStack();
  createDataFolder(dataDirectory(env));
  // The bulk of the code loads while the stores start.
  const [
    ,
    { assembleHub },
    { jobs },
    { connectPlatforms },
    { createHubServer },
    { acceptComputers },
    { startJobs },
    sleep,
  ] = await Promise.all([
    openStores(config, dataDirectory(env)).then((stores) => resources.use(stores)),
    import("./assemble-hub.ts"),
    import("./parts.ts"),
    import("./connect-platforms.ts"),
    import("../api/server.ts"),
    import("../api/computer-sockets.ts"),
    import("../../core/store/jobs.ts"),
    import("../../core/machines/sleep-job.ts"),
  ]);
  const { hub, redis } = await assembleHub(config, env, clock, resources);
  resources.use(await connectPlatforms(hub, redis, env, role));
  const server = createHubServer(hub, role !== "worker");
  hub.url = await listen(server, config, resources);
  if (role !== "worker") resources.use(acceptComputers(hub, server));
  if (role !== "web") {
    const warn = (message: string) => (err: unknown) => hub.log.warn({ err }, message);
    if (role === "all")
      resources.defer(() => sleep.sleepIdleMachines(hub).catch(warn("Idle machines are still running")));
    resources.defer(startJobs(hub, redis, jobs(config)));
    sleep.sleepStrayMachines(hub).catch(warn("Stray machines are still running"));
    hub.models.find().catch((error: Error) => hub.log.warn(error.message));
  }
  const started = resources.move();
  return { hub, url: hub.url, stop: () => started.disposeAsync() };
}
