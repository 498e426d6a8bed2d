import { addAbortListener } from "node:events";
import { SECOND_MS } from "../clock.ts";
import { type Command, type CommandResult, killCommand, runCommand } from "./commands.ts";
import type { OpenShell } from "./shell.ts";

const KILL_GRACE_MS = 5 * SECOND_MS;

export interface Run extends Pick<Command, "id" | "script" | "directory"> {
  timeoutMs: number;
  /** On top of the machine's own. */
  variables?: Record<string, string>;
  /** Ends the command. Its output so far still comes back. */
  kill?: AbortSignal;
  /** Stops the waiting, and leaves the command to whoever takes over. */
  leave?: AbortSignal;
}

export interface RunResult extends CommandResult {
  endedBy?: "kill" | "timeout";
}

export interface RunnerOptions extends Pick<Command, "fence" | "variables"> {
  openShell: OpenShell;
  /** A command has been killed, and will not end. */
  onStuck(): void;
}

/** Runs commands with a timeout, wherever `openShell` leads. */
export function commandRunner({
  openShell,
  fence,
  variables,
  onStuck,
}: RunnerOptions): (run: Run) => Promise<RunResult> {
  return async ({ timeoutMs, kill, leave, ...command }: Run): Promise<RunResult> => {
    let endedBy: RunResult["endedBy"];
    let killing: Promise<void> | undefined;
    using cleanUp = new DisposableStack();
    const end = (cause: RunResult["endedBy"]) => {
      if (endedBy) return;
      endedBy = cause;
      killing = killCommand(openShell, command.id).catch(() => {});
      cleanUp.use(setTimeout(onStuck, KILL_GRACE_MS));
    };
    cleanUp.use(setTimeout(end, timeoutMs, "timeout"));
    if (kill) cleanUp.use(addAbortListener(kill, () => end("kill")));
    const result = await runCommand(
      openShell,
      { ...command, fence, variables: { ...variables, ...command.variables } },
      leave,
    );
    await killing;
    return { ...result, endedBy };
  };
}
