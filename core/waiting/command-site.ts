import { setTimeout as delay } from "node:timers/promises";
import type { ToolContext } from "../agent/tool.ts";
import { MINUTE_MS, SECOND_MS } from "../clock.ts";
import { askComputer, joinOnComputer } from "../computers/computer-commands.ts";
import { findComputer } from "../computers/computer-workspace.ts";
import type { Computer } from "../computers/tables.ts";
import type { Hub } from "../hub.ts";
import type { Run } from "../machines/command-runner.ts";
import { type CommandResult, killCommand, recordPath, runCommand } from "../machines/commands.ts";
import { runScript } from "../machines/shell.ts";
import type { Thread } from "../threads/tables.ts";

const JOIN_ATTEMPTS = 5;

/** Where one background command runs: a machine, or a person's own computer. */
export interface CommandSite {
  outputPath: string;
  /** Resolves once it is running. */
  start(context: ToolContext, run: Pick<Run, "directory" | "timeoutMs"> & { script: string }): Promise<void>;
  /** Waits for its end. Nothing comes back if its outcome cannot be found, or on leaving. */
  join(deadline: Date, leave: AbortSignal): Promise<CommandResult | undefined>;
  kill(): Promise<unknown>;
}

function onMachine(hub: Hub, machineId: string, id: string): CommandSite {
  const openShell = () => hub.machines.openShell(machineId);
  return {
    outputPath: `${recordPath(id)}.out`,
    async start(context, run) {
      const machine = await context.machine();
      const leave = new AbortController();
      machine.run({ ...run, id, leave: leave.signal }).catch(() => {});
      const awaitStart = `for try in {1..500}; do [[ -s ${recordPath(id)}.pid ]] && break; sleep 0.01; done`;
      await runScript(machine.openShell, awaitStart).finally(() => leave.abort());
    },
    async join(_deadline, leave) {
      const command = { id, fence: { holder: id, number: 0 }, directory: "/", variables: {} };
      // A connection can break while the machine carries on, so only failures in quick succession say that it is gone.
      for (let failures = 0; failures < JOIN_ATTEMPTS; ) {
        const beganAt = performance.now();
        const result = await runCommand(openShell, command, leave).catch(() => undefined);
        if (result || leave.aborted) return result;
        failures = performance.now() - beganAt > MINUTE_MS ? 1 : failures + 1;
        await delay(SECOND_MS);
      }
      return undefined;
    },
    kill: () => killCommand(openShell, id),
  };
}

function onComputer(hub: Hub, computer: Computer, id: string): CommandSite {
  return {
    outputPath: `${computer.records}/${id}.out`,
    async start({ handedOver }, run) {
      await askComputer(hub, computer, { do: "start", id, ...run }, handedOver);
    },
    async join(deadline, leave) {
      // A laptop that is shut or offline may come back with the command still running.
      do {
        const result = await joinOnComputer(hub, computer, id, leave).catch(() => undefined);
        if (result || leave.aborted) return result;
        await delay(SECOND_MS);
      } while (hub.clock.now() < deadline);
      return undefined;
    },
    kill: () => askComputer(hub, computer, { do: "kill", id }),
  };
}

export async function findCommandSite(hub: Hub, thread: Thread, id: string): Promise<CommandSite> {
  const computer = await findComputer(hub.db, thread.computerId);
  return computer ? onComputer(hub, computer, id) : onMachine(hub, thread.machineId, id);
}
