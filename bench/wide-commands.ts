import { once } from "node:events";
import { join } from "node:path";
import type { Environment } from "../core/config.ts";
import { runRouse, spawnRouse } from "../test/support/hub-process.ts";
import { sample, time } from "./measure.ts";
import { BUSY_THREAD, type Timings, type WideHub } from "./wide-hub.ts";

interface Terms {
  /** Standard input. */
  input?: string;
  /** For a command that stays: what it prints once it is ready. */
  ready?: string;
  /** Not timed. */
  prepare?: (hub: WideHub) => Promise<unknown>;
  /** In place of the hub's own data folder. */
  data?: string;
  /** It copies the whole hub, so it is run once. */
  isLong?: boolean;
}

type Row = [command: string, args?: string[], terms?: Terms];

const project = "--project=S2";
const value = "a-value-for-the-benchmark";
const setVariable = (hub: WideHub) => hub.call("variables.set", { projectId: "S2", name: "TOKEN", value });

export const ON_RUNNING_HUB: Row[] = [
  ["invoke", ["users.me"]],
  ["run", [project, "A new task."]],
  ["connect", [], { ready: "is connected as" }],
  ["threads list"],
  ["threads show", ["S2-1"]],
  ["threads follow", ["S2-1"]],
  ["threads stop", ["S2-1"]],
  ["threads message", [BUSY_THREAD, "Later."]],
  ["env pull", [project, "-"]],
  ["env push", [project, "-"], { input: "repositories: {}" }],
  ["env history", [project]],
  ["env restore", [project, "1"]],
  ["env confirm", ["S2-1"]],
  ["env set", [project, "TOKEN"], { input: value }],
  ["env import", [project, "-"], { input: `TOKEN=${value}` }],
  ["env list", [project]],
  ["env unset", [project, "TOKEN"], { prepare: setVariable }],
  ["sign-in"],
  ["setup"],
  ["doctor"],
  ["backup", ["backup.tar.gz"], { isLong: true }],
];

export const ON_STOPPED_HUB: Row[] = [
  ["serve", [], { ready: "is ready at" }],
  ["rotate-key"],
  ["reset-credentials"],
  ["restore", ["backup.tar.gz"], { isLong: true, data: "restored" }],
];

/** The commands that the help lists, such as `env pull`. */
async function listCommands(parents: string[] = []): Promise<string[]> {
  const { stdout } = await runRouse([...parents, "--help"], {});
  const names = stdout.split("\nCommands:")[1]?.match(/(?<=^ {2})(?!help\b)[\w-]+/gm);
  if (!names) return [parents.join(" ")];
  return (await Array.fromAsync(names, (name) => listCommands([...parents, name]))).flat();
}

export async function untimedCommands(): Promise<string[]> {
  const timed = new Set(["demo", ...[...ON_RUNNING_HUB, ...ON_STOPPED_HUB].map(([command]) => command)]);
  return (await listCommands()).filter((command) => !timed.has(command)).map((command) => `rouse ${command}`);
}

async function timeCommand([command, args = [], { input, ready } = {}]: Row, env: Environment, cwd?: string) {
  const { child, printed, ended } = spawnRouse([...command.split(" "), ...args], env, { cwd, input });
  const untilReady = async () => {
    while (!ready || !printed.stdout.includes(ready)) await once(child.stdout, "data");
  };
  const ms = await time(() => Promise.race([ended, untilReady()]));
  child.kill("SIGTERM");
  const { code, stdout, stderr } = await ended;
  if (code !== 0) throw new Error(`rouse ${command} failed:\n${stdout}${stderr}`);
  return ms;
}

export async function* timeCommands(hub: WideHub, rows: Row[], count: number): Timings {
  for (const row of rows) {
    const [command, , { prepare, ready, isLong, data = "data" } = {}] = row;
    const env = { ...hub.env, ROUSE_DATA: join(hub.folder, data), XDG_STATE_HOME: hub.folder };
    const run = async () => {
      await prepare?.(hub);
      return timeCommand(row, env, hub.folder);
    };
    yield [`rouse ${command}${ready ? ", to ready" : ""}`, isLong ? [await run()] : await sample(count, run)];
  }
}

/** It brings a hub of its own. */
export const timeDemo = () => timeCommand(["demo", ["--no-app"]], {});
