import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { type Clock, SECOND_MS } from "../../core/clock.ts";
import type { Config, Environment } from "../../core/config.ts";
import type { Hub } from "../../core/hub.ts";
import { sleepIdleMachines, sleepStrayMachines } from "../../core/machines/sleep-job.ts";
import { startJobs } from "../../core/store/jobs.ts";
import { acceptComputers } from "../api/computer-sockets.ts";
import { createHubServer } from "../api/server.ts";
import { assembleHub } from "./assemble-hub.ts";
import { connectPlatforms } from "./connect-platforms.ts";
import { jobs } from "./parts.ts";
import { joinFleet } from "./services/join-fleet.ts";
import type { Role } from "./start-hub.ts";

/** How long requests in flight get to finish. Streams never would. */
const DRAIN_MS = SECOND_MS;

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

/** Sets a hub going on stores that are running. Disposing of `resources` stops it, in the reverse order. */
export async function runHub(
  config: Config,
  env: Environment,
  role: Role,
  clock: Clock,
  resources: AsyncDisposableStack,
): Promise<Hub> {
  const { hub, redis, driverName } = await assembleHub(config, env, clock, resources);
  resources.use(await connectPlatforms(hub, redis, env, role));
  const server = createHubServer(hub, role !== "worker");
  hub.url = await listen(server, config, resources);
  if (role !== "worker") resources.use(acceptComputers(hub, server));
  if (role !== "web") {
    const warn = (message: string) => (err: unknown) => hub.log.warn({ err }, message);
    const fleet = await joinFleet(hub, driverName, jobs(config), resources);
    const sleepIfAlone = async () => void ((await fleet.isOnlyHost()) && (await sleepIdleMachines(hub)));
    if (role === "all") resources.defer(() => sleepIfAlone().catch(warn("Idle machines are still running")));
    resources.defer(startJobs(hub, redis, fleet.jobs));
    sleepStrayMachines(hub).catch(warn("Stray machines are still running"));
    hub.models.find().catch((error: Error) => hub.log.warn(error.message));
  }
  return hub;
}
