import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { programEnvironment } from "../../run-program.ts";
import { quote } from "../shell.ts";

export interface Launched {
  exitCode?: number;
}

export interface Launcher {
  /** Starts a program that outlives this process. `log` is relative to `folder`. */
  launch(argv: string[], folder: string, log: string): Launched;
  close(): void;
}

/** A small shell that starts programs. For the hub to fork itself takes a tenth of a machine's start, and blocks it. */
export function createLauncher(): Launcher {
  const running = new Map<number, Launched>();
  let launches = 0;
  let shell: ChildProcessByStdio<Writable, Readable, null> | undefined;

  function openShell(): NonNullable<typeof shell> {
    const opened = spawn("bash", ["--norc", "-s"], {
      cwd: "/",
      env: programEnvironment,
      detached: true,
      stdio: ["pipe", "pipe", "ignore"],
    });
    opened.on("error", () => {}).unref();
    for (const pipe of [opened.stdin, opened.stdout] as Socket[]) pipe.on("error", () => {}).unref();
    createInterface(opened.stdout).on("line", (line) => {
      const [number = 0, exitCode] = line.split(" ").map(Number);
      Object.assign(running.get(number) ?? {}, { exitCode });
      running.delete(number);
    });
    // With job control, each program has a process group of its own, and ignores no signal.
    opened.stdin.write("set -m\n");
    return opened;
  }

  return {
    launch(argv, folder, log) {
      if (!shell?.stdin.writable) shell = openShell();
      const launched: Launched = {};
      running.set(++launches, launched);
      const run = `cd ${quote(folder)} && ${argv.map(quote).join(" ")} &>${quote(log)}`;
      shell.stdin.write(`{ ${run}; echo ${launches} $?; } </dev/null & disown\n`);
      return launched;
    },
    close: () => shell?.stdin.end(),
  };
}
