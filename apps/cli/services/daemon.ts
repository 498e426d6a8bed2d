import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { programEnvironment } from "../../../core/run-program.ts";

const POLL_MS = 5;
const MAX_LOG_BYTES = 2 ** 20;

export function isListening(socketPath: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect(socketPath, () => resolve(Boolean(socket.destroy()))).on("error", () => resolve(false));
  });
}

export function readIfThere(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

/** The process in a pid file, if its command line still has `program`: after a crash the number may be another's. */
export function livePid(pidFile: string, program: string): number | undefined {
  const pid = Number.parseInt(readIfThere(pidFile), 10);
  return readIfThere(`/proc/${pid}/cmdline`).includes(program) ? pid : undefined;
}

/** Starts a server in a session of its own, so that Ctrl-C reaches the hub first, and waits until it is ready. */
export async function startDaemon(
  name: string,
  [program = "", ...args]: string[],
  logPath: string,
  isReady: () => Promise<boolean>,
): Promise<void> {
  // It is added to, since its end says why the last server died.
  const earlierLog = readIfThere(logPath).slice(-MAX_LOG_BYTES);
  const log = openSync(logPath, "a", 0o600);
  if (earlierLog.length === MAX_LOG_BYTES) writeFileSync(logPath, earlierLog);
  const daemon = spawn(program, args, {
    cwd: "/",
    env: programEnvironment,
    detached: true,
    stdio: ["ignore", log, log],
  });
  closeSync(log);
  daemon.on("error", () => {}).unref();
  while (!(await isReady())) {
    if (daemon.exitCode !== null || daemon.signalCode)
      throw new Error(`${name} did not start:\n${readIfThere(logPath).slice(earlierLog.length).slice(-2000)}`);
    await delay(POLL_MS);
  }
}

export interface Daemon {
  isAlive(): boolean;
  stop(): Promise<void>;
}

export function daemonAt(pidFile: string, program: string, stopSignal: NodeJS.Signals): Daemon {
  const isAlive = () => livePid(pidFile, program) !== undefined;
  return {
    isAlive,
    async stop() {
      const pid = livePid(pidFile, program);
      if (pid) process.kill(pid, stopSignal);
      while (isAlive()) await delay(POLL_MS);
    },
  };
}
