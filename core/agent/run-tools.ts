import { z } from "zod";
import { cutMiddle } from "../cut-middle.ts";
import { describeError, Refusal, TurnFailure } from "../errors.ts";
import { storableText } from "../secrets/storable.ts";
import type { ToolResultBody } from "../threads/entry.ts";
import { LeaseLost } from "../threads/lease.ts";
import type { ToolCall } from "./models.ts";
import { OUTCOME_UNKNOWN, type Tool, type ToolContext, type ToolOutput } from "./tool.ts";

/** Room for what a tool adds around output that it has already cut. */
const MARGIN_CHARACTERS = 1000;

/** A resumed call may have run before, so unless its tool is repeatable it is only asked about. */
export type Attempt = "first" | "resumed";

async function runTool(
  tool: Tool | undefined,
  call: ToolCall,
  context: ToolContext,
  attempt: Attempt,
): Promise<ToolOutput> {
  if (!tool) return { content: `There is no tool named ${call.name}.`, isError: true };
  if (call.argumentsError)
    return { content: `The arguments were cut off or malformed: ${call.argumentsError}`, isError: true };
  const input = tool.input.safeParse(call.arguments);
  if (!input.success) return { content: `Wrong arguments:\n${z.prettifyError(input.error)}`, isError: true };
  if (attempt === "first" && context.interrupted.aborted)
    return { content: "Not run: you were interrupted.", isError: true };
  try {
    context.handedOver.throwIfAborted();
    if (attempt === "first" || tool.isRepeatable) return await tool.run(input.data, context);
    return (await tool.recover?.(input.data, context)) ?? OUTCOME_UNKNOWN;
  } catch (error) {
    context.handedOver.throwIfAborted();
    if (error instanceof LeaseLost || error instanceof TurnFailure) throw error;
    if (error === context.interrupted.reason)
      return { content: "You were interrupted before this finished.", isError: true };
    const isFinal = error instanceof Refusal && error.code === "FORBIDDEN";
    return {
      content: `${describeError(error)}${isFinal ? "\nThis is final: trying again will not help. Report the cause." : ""}`,
      isError: true,
    };
  }
}

export function toResultBody(call: ToolCall, { content, isError = false, exitCode }: ToolOutput): ToolResultBody {
  const blocks = typeof content === "string" ? [{ type: "text" as const, text: content }] : content;
  return { type: "tool_result", toolCallId: call.id, toolName: call.name, content: blocks, isError, exitCode };
}

/** Runs a step's calls side by side, and gives one result for each, in their order. */
export function runTools(
  tools: Tool[],
  calls: ToolCall[],
  step: ToolContext,
  attempt: Attempt,
): Promise<ToolResultBody[]> {
  const results: Promise<ToolResultBody>[] = [];
  let barrier: Promise<unknown> = Promise.resolve();
  for (const [index, call] of calls.entries()) {
    const tool = tools.find(({ name }) => name === call.name);
    const context = { ...step, callId: `${step.callId}-${index}` };
    const fit = (text: string) =>
      cutMiddle(storableText(step.masker, text), step.maxCharacters + MARGIN_CHARACTERS) || "(no output)";
    const result = (tool?.runsAlone ? Promise.all(results) : barrier).then(async () => {
      const body = toResultBody(call, await runTool(tool, call, context, attempt));
      return {
        ...body,
        content: body.content.map((block) => (block.type === "text" ? { ...block, text: fit(block.text) } : block)),
      };
    });
    results.push(result);
    if (tool?.runsAlone) barrier = result;
  }
  return Promise.all(results);
}
