import type { Redis } from "ioredis";
import { createModels } from "../../core/agent/models.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { type Environment, readConfig } from "../../core/config.ts";
import { withStoredSettings } from "../../core/connections/stored-settings.ts";
import type { Hub } from "../../core/hub.ts";
import type { Connection } from "../../core/platform.ts";
import { startJobs } from "../../core/store/jobs.ts";
import { SETTINGS } from "../../core/store/signals.ts";
import { frontEnds, platforms, tools } from "./parts.ts";
import type { Role } from "./start-hub.ts";

function plugIn(hub: Hub, connections: Connection[]): void {
  const all = [...frontEnds(hub), ...connections.flatMap(({ frontEnd }) => frontEnd ?? [])];
  hub.frontEnds = new Map(all.map((frontEnd) => [frontEnd.platform, frontEnd]));
  hub.routes = new Map(connections.flatMap(({ routes = {} }) => Object.entries(routes)));
  hub.codeHost = connections.find(({ codeHost }) => codeHost)?.codeHost;
  hub.tools = [...tools, ...connections.flatMap((connection) => connection.tools ?? [])];
}

/** Connects the platforms and the model, and does so again whenever the stored credentials change. */
export async function connectPlatforms(
  hub: Hub,
  redis: Redis,
  processEnv: Environment,
  role: Role,
): Promise<AsyncDisposable> {
  let running = new AsyncDisposableStack();
  let connectedWith: string | undefined;

  async function connect(): Promise<void> {
    const env = await withStoredSettings(hub, processEnv);
    if (JSON.stringify(env) === connectedWith) return;
    // A faulty variable stops the start. A faulty stored setting must not, since the app is where it gets mended.
    const isFatal = connectedWith === undefined && Object.keys(env).every((name) => processEnv[name] === env[name]);
    const report = (err: unknown) =>
      isFatal ? Promise.reject(err) : void hub.log.error({ err }, "A platform could not be connected");
    connectedWith = JSON.stringify(env);
    hub.env = env;
    hub.config = readConfig(env);
    hub.models = createModels(hub.config, env);
    const connections = await Promise.all(
      platforms.map(async (platform) => (await platform.connect(hub, env).catch(report)) ?? {}),
    );

    await running.disposeAsync();
    running = new AsyncDisposableStack();
    plugIn(hub, connections);
    if (role !== "web")
      running.defer(
        startJobs(
          hub,
          redis,
          connections.flatMap(({ jobs }) => jobs ?? []),
        ),
      );
    for (const connection of role === "worker" ? [] : connections) {
      const close = await connection.listen?.().catch(report);
      if (close) running.defer(close);
    }
  }

  let latest = connect();
  await latest.catch((error) => running.disposeAsync().then(() => Promise.reject(error)));
  const connectAgain = () => {
    latest = latest.then(connect).catch((err) => hub.log.error({ err }, "The stored settings could not be applied"));
    return latest;
  };
  hub.reconnect = () => {
    hub.signals.send(SETTINGS, { type: "settings" });
    return connectAgain();
  };

  const resources = new AsyncDisposableStack();
  resources.defer(() => latest.then(() => running.disposeAsync()));
  resources.use(hub.signals.listen(SETTINGS, connectAgain));
  // For a signal that Redis lost.
  resources.use(setInterval(connectAgain, MINUTE_MS));
  return resources;
}
