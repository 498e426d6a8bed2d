import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { waitFor } from "../../apps/demo/wait-for.ts";

export const ROUSE = join(import.meta.dirname, "../../bin/rouse");

/** Starts `bin/rouse` with these settings and none of the shell's. */
export function spawnRouse(args, env, { cwd = "/", input = "" } = {}) {
  const { PATH, HOME, ROUSE_CACHE } = process.env;
  const child = spawn(process.execPath, [ROUSE, ...args], { cwd, env: { PATH, HOME, ROUSE_CACHE, ...env } });
  const printed = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].setEncoding("utf8").on("data", (text) => {
      printed[name] += text;
    });
  }
  child.stdin.end(input);
  const ended = once(child, "close").then(([code]) => ({ code, ...printed }));
  return { child, printed, ended };
}

export const runRouse = (args, env, options) => spawnRouse(args, env, options).ended;

/** `rouse serve` in a process of its own, which a test can kill or freeze. */
export async function startHubProcess(env, role = "all") {
  const { child, printed, ended } = spawnRouse(["serve", "--role", role], env);
  const url = await waitFor("the hub to start", () => {
    if (child.exitCode !== null) throw new Error(`The hub exited: ${printed.stderr}`);
    return /ready at (\S+)/.exec(printed.stdout)?.[1];
  }).catch((error) => {
    child.kill("SIGKILL");
    throw error;
  });
  const end = (signal) => {
    child.kill(signal);
    child.kill("SIGCONT");
    return ended;
  };
  return { url, child, printed, stop: () => end("SIGTERM"), kill: () => end("SIGKILL") };
}
