import { addAbortListener } from "node:events";
import { z } from "zod";
import type { Hub } from "../hub.ts";
import type { Run, RunResult } from "../machines/command-runner.ts";
import { unlessAborted } from "../unless-aborted.ts";
import { callComputer } from "./call-computer.ts";
import type { CommandRequest } from "./frames.ts";
import type { Computer } from "./tables.ts";

const result: z.ZodType<RunResult> = z.object({
  exitCode: z.int().nullable(),
  head: z.string(),
  tail: z.string().optional(),
  totalBytes: z.int(),
  outputPath: z.string(),
  endedBy: z.enum(["kill", "timeout"]).optional(),
});
const answer = z.object({ result: z.unknown().optional(), error: z.string().optional() });

export async function askComputer(
  hub: Hub,
  computer: Computer,
  request: CommandRequest,
  leave?: AbortSignal,
): Promise<unknown> {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  using _call = callComputer(hub, computer, {
    request,
    onFrame: ({ action, data = "" }) => action === "close" && resolve(data),
    onSilence: reject,
  });
  const { result, error } = answer.parse(JSON.parse(await (leave ? unlessAborted(promise, leave) : promise)));
  if (error) throw new Error(`${computer.name}: ${error}`);
  return result;
}

/** Runs a command, or without a script joins it. The computer keeps its time limit, and runs each id once. */
export async function runOnComputer(hub: Hub, computer: Computer, run: Run): Promise<RunResult> {
  const { id, script, directory, timeoutMs, kill, leave } = run;
  if (script !== undefined) await askComputer(hub, computer, { do: "start", id, script, directory, timeoutMs }, leave);
  using _killing = kill && addAbortListener(kill, () => askComputer(hub, computer, { do: "kill", id }).catch(() => {}));
  return await joinOnComputer(hub, computer, id, leave);
}

export async function joinOnComputer(
  hub: Hub,
  computer: Computer,
  id: string,
  leave?: AbortSignal,
): Promise<RunResult> {
  return result.parse(await askComputer(hub, computer, { do: "join", id }, leave));
}
