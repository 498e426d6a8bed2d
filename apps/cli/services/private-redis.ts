import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { redisProgram } from "../setup/requirements.ts";
import { type Daemon, daemonAt, isListening, startDaemon } from "./daemon.ts";

export const redisSocket = (dataDirectory: string): string => join(dataDirectory, "redis/socket");

/** Starts Redis, or adopts the one that a killed hub left. It saves nothing: PostgreSQL has the truth. */
export async function startPrivateRedis(dataDirectory: string): Promise<Daemon> {
  const folder = join(dataDirectory, "redis");
  const socket = redisSocket(dataDirectory);
  const pidFile = join(folder, "pid");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!(await isListening(socket))) {
    const settings = { port: "0", unixsocket: socket, unixsocketperm: "700", pidfile: pidFile, dir: folder, save: "" };
    const args = Object.entries({ ...settings, hz: "2" }).flatMap(([name, value]) => [`--${name}`, value]);
    await startDaemon("Redis", [redisProgram(), ...args], join(folder, "log"), () => isListening(socket));
  }
  return daemonAt(pidFile, "redis-server", "SIGTERM");
}
