import { spawn } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import { connect } from "node:net";
import { setTimeout as delay } from "node:timers/promises";
import { programEnvironment } from "../../../core/run-program.ts";

const POLL_MS = 5;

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

/** The process in a pid file, if it is still that program: after a crash the number may be another's. */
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
  const log = openSync(logPath, "w", 0o600);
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
      throw new Error(`${name} did not start:\n${readIfThere(logPath).slice(-2000)}`);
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
