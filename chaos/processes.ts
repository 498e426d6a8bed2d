import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { packageRoot } from "../bin/places.mjs";
import type { Environment } from "../core/config.ts";

/** One `rouse serve`, started again whenever it ends, as a service manager would. */
export interface Supervised {
  role: "web" | "worker";
  /** Unset while it is starting. */
  url?: string;
  signal(name: NodeJS.Signals): void;
  stop(): Promise<void>;
}

export function supervise(role: Supervised["role"], env: Environment, logFile: number): Supervised {
  let child: ChildProcess;
  let isWanted = true;
  const supervised: Supervised = {
    role,
    signal: (name) => void child.kill(name),
    async stop() {
      isWanted = false;
      if (child.kill("SIGCONT") && child.kill("SIGTERM")) await once(child, "exit");
    },
  };
  function start(): void {
    const args = [join(packageRoot, "bin/rouse"), "serve", "--role", role];
    const { PATH, HOME } = process.env;
    child = spawn(process.execPath, args, {
      cwd: "/",
      // Out of reach of Ctrl-C, which the run answers by stopping them in order.
      detached: true,
      env: { PATH, HOME, ...env },
      stdio: ["ignore", "pipe", logFile],
    });
    if (child.stdout) {
      createInterface(child.stdout).on("line", (line) => {
        supervised.url ??= /ready at (\S+)/.exec(line)?.[1];
      });
    }
    child.on("exit", () => {
      supervised.url = undefined;
      if (isWanted) start();
    });
  }
  start();
  return supervised;
}
