import { SECOND_MS } from "../../clock.ts";
import { describeCommandOutput } from "../../machines/command-output.ts";
import type { RunResult } from "../../machines/running-machine.ts";
import { OUTCOME_UNKNOWN, type ToolContext, type ToolOutput } from "../tool.ts";

/** Runs a tool call's one command. Without a script, it joins the command that this call started before a crash. */
export async function runForTool(
  context: ToolContext,
  script: string | undefined,
  directory: string,
  timeoutSeconds: number,
): Promise<RunResult> {
  const machine = await context.machine();
  const { callId: id, interrupted: kill, handedOver: leave } = context;
  return machine.run({ id, script, directory, timeoutMs: timeoutSeconds * SECOND_MS, kill, leave });
}

export function commandToolOutput(context: ToolContext, result: RunResult): ToolOutput {
  const { exitCode, endedBy } = result;
  const table: [applies: boolean, status: unknown][] = [
    [endedBy === "kill", "Ended: you were interrupted."],
    [endedBy === "timeout", "Ended: it ran out of time."],
    [exitCode === null, OUTCOME_UNKNOWN.content],
    [exitCode === 137, "Exit code 137: it was killed, perhaps for using too much memory."],
  ];
  const status = table.find(([applies]) => applies)?.[1] ?? `Exit code ${exitCode}.`;
  const output = describeCommandOutput(context.masker, result, context.maxCharacters).trimEnd();
  return { content: `${output}${output && "\n"}[${status}]`, isError: exitCode !== 0, exitCode };
}
