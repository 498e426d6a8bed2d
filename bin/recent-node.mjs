import { spawn } from "node:child_process";
import { constants } from "node:os";
import { join } from "node:path";
import { isRecentNode, NODE_MAJOR, NODE_MINOR } from "./node-version.cjs";
import { condaPrograms, findConda, installFromConda } from "./programs.mjs";

/** The path of a Node that can run Rouse, installed first if need be. */
export function recentNode() {
  if (isRecentNode) return process.execPath;
  const spec = `nodejs=${NODE_MAJOR}`;
  const [installed] = condaPrograms(spec);
  if (installed) return join(installed, "node");
  const conda = findConda();
  if (conda) return join(installFromConda(conda, spec), "node");
  throw new Error(
    `Node ${NODE_MAJOR}.${NODE_MINOR} or later is needed, and this is ${process.version}. Install it, or install micromamba ` +
      'so that set-up can:\n  "$SHELL" <(curl -L micro.mamba.pm/install.sh)',
  );
}

/**
 * Runs a program in this process's stead: signals go to it, and its exit code comes back.
 * @param {string} program
 * @param {string[]} args
 * @param {import("node:child_process").SpawnOptions} [options]
 */
export function handOver(program, args, options = { stdio: [0, 1, 2, "ipc"] }) {
  const child = spawn(program, args, options);
  for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) {
    process.on(signal, () => child.kill(signal));
  }
  child.on("exit", (code, signal) => process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)));
}
