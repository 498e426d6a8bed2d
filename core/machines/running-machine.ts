import { addAbortListener } from "node:events";
import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { type Command, type CommandResult, killCommand, runCommand } from "./commands.ts";
import { MACHINE_USER, type MachineSpec } from "./driver.ts";
import type { OpenShell } from "./shell.ts";
import { machines } from "./tables.ts";

/** A machine that cannot end a command in this time is put to sleep, which ends everything. */
const KILL_GRACE_MS = 5 * SECOND_MS;

const USUAL_VARIABLES = {
  PATH: `${MACHINE_USER.home}/.local/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin`,
  LANG: "C.UTF-8",
  DEBIAN_FRONTEND: "noninteractive",
  GIT_TERMINAL_PROMPT: "0",
  GIT_EDITOR: "true",
  PAGER: "cat",
};

export interface Run extends Pick<Command, "id" | "script" | "directory"> {
  timeoutMs: number;
  /** Ends the command. Its output so far still comes back. */
  kill?: AbortSignal;
  /** Stops the waiting, and leaves the command to whoever takes over. */
  leave?: AbortSignal;
}

export interface RunResult extends CommandResult {
  endedBy?: "kill" | "timeout";
}

export interface RunningMachine {
  openShell: OpenShell;
  run(run: Run): Promise<RunResult>;
}

export interface MachineUse {
  spec: MachineSpec;
  fence: Command["fence"];
  variables: Record<string, string>;
  gateway: Parameters<Hub["machines"]["serveGateway"]>[1];
}

/** Makes, wakes or adopts a machine. */
export async function startMachine(hub: Hub, { spec, fence, variables, gateway }: MachineUse): Promise<RunningMachine> {
  const awake = { isAwake: true, usedAt: hub.clock.now() };
  await hub.db
    .insert(machines)
    .values({ id: spec.id, ...awake })
    .onConflictDoUpdate({ target: machines.id, set: awake });
  const start = async () => {
    await hub.machines.start(spec);
    await hub.machines.serveGateway(spec.id, gateway);
  };
  await start();

  // A command may have brought the whole machine down.
  const openShell = () =>
    hub.machines.openShell(spec.id).catch(() => start().then(() => hub.machines.openShell(spec.id)));

  async function run({ timeoutMs, kill, leave, ...command }: Run): Promise<RunResult> {
    let endedBy: RunResult["endedBy"];
    let killing: Promise<void> | undefined;
    using cleanUp = new DisposableStack();
    const end = (cause: RunResult["endedBy"]) => {
      if (endedBy) return;
      endedBy = cause;
      killing = killCommand(openShell, command.id).catch(() => {});
      cleanUp.use(setTimeout(() => hub.machines.sleep(spec.id).catch(() => {}), KILL_GRACE_MS));
    };
    cleanUp.use(setTimeout(end, timeoutMs, "timeout"));
    if (kill) cleanUp.use(addAbortListener(kill, () => end("kill")));
    const result = await runCommand(
      openShell,
      { ...command, fence, variables: { ...USUAL_VARIABLES, ...variables } },
      leave,
    );
    await killing;
    return { ...result, endedBy };
  }

  return { openShell, run };
}
