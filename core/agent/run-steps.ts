import { addAbortListener } from "node:events";
import { placeAttachments } from "../attachments/place-attachments.ts";
import { extendContext } from "../threads/context.ts";
import type { Entry, EntryBody } from "../threads/entry.ts";
import { charge } from "../threads/guard.ts";
import { underLease } from "../threads/lease.ts";
import { appendEntries } from "../threads/transcript.ts";
import { ContextOverflow, callModel } from "./call-model.ts";
import { compact, needsCompaction } from "./compaction.ts";
import { endTurn } from "./end-turn.ts";
import { markAsData } from "./mark-as-data.ts";
import { type Model, type ToolCall, textOf, toolCallsOf } from "./models.ts";
import { CHARACTERS_PER_TOKEN, toPromptMessages, visibleEntries } from "./prompt.ts";
import { reportProgress } from "./report-progress.ts";
import { type Attempt, runTools } from "./run-tools.ts";
import { passStepBoundary } from "./step-boundary.ts";
import { systemPrompt } from "./system-prompt.ts";
import { declareTool } from "./tool.ts";
import type { TurnControl } from "./turn-control.ts";
import type { TurnSetting } from "./turn-setting.ts";
import { openWorkspace } from "./workspace.ts";

const MAX_RESULT_CHARACTERS = 30_000;
/** The share of the model's window that one step's results may fill. */
const RESULTS_SHARE = 0.2;
/** How much of the window each further compaction aims for, when the provider says that the prompt is too long. */
const OVERFLOW_SCALES = [1, 0.25, 0.05];

/** The calls of a step that was cut off before its results were stored. */
export function unansweredCalls(entries: Entry[]): { seq: number; calls: ToolCall[] } | undefined {
  const last = entries.findLast(({ type }) => type === "assistant" || type === "tool_result");
  const calls = last?.type === "assistant" ? toolCallsOf(last.message) : [];
  return last && calls.length > 0 ? { seq: last.seq, calls } : undefined;
}

async function unlessAborted<Value>(promise: Promise<Value>, signal: AbortSignal): Promise<Value> {
  const aborted = Promise.withResolvers<never>();
  using _listening = addAbortListener(signal, () => aborted.reject(signal.reason));
  return await Promise.race([promise, aborted.promise]);
}

/** Runs an open turn to its end. `entries` is its view of the transcript, and grows as steps commit. */
export async function runSteps(
  setting: TurnSetting,
  model: Model,
  control: TurnControl,
  entries: Entry[],
  attempt: Attempt,
): Promise<void> {
  const { hub, thread } = setting;
  const { handedOver } = control;
  const workspace = openWorkspace(setting);
  using progress = reportProgress(hub, thread);
  const placed = new Map<string, Promise<unknown>>();
  const tools = hub.tools.filter((tool) => tool.isOffered?.(setting) ?? true);
  const preamble = { systemPrompt: systemPrompt(setting), tools: tools.map(declareTool) };

  async function useTools(seq: number, calls: ToolCall[], attempt: Attempt): Promise<EntryBody[]> {
    const { interrupted } = control;
    const share = (model.contextTokens * RESULTS_SHARE * CHARACTERS_PER_TOKEN) / calls.length;
    const context = {
      ...setting,
      callId: `${thread.code}-${seq}`,
      interrupted,
      handedOver,
      maxCharacters: Math.floor(Math.min(MAX_RESULT_CHARACTERS, share)),
      isPersonsTurn: thread.turnAskerId !== null,
      // A resumed command may still be running, and only its machine can end it.
      machine: () =>
        unlessAborted(
          workspace.machine().then((machine) => placeAttachments(hub, machine, entries, placed)),
          attempt === "first" ? AbortSignal.any([interrupted, handedOver]) : handedOver,
        ),
    };
    const results = await runTools(tools, calls, context, attempt);
    const news = workspace.takeNews().join("\n");
    if (news) results[0]?.content.push({ type: "text", text: markAsData("machine setup", null, news) });
    return results;
  }

  /** Gives what the step has produced and not yet stored, or nothing if it ended the turn. */
  async function step(overflows: number): Promise<EntryBody[] | undefined> {
    const signal = AbortSignal.any([control.interrupted, handedOver]);
    if (overflows > 0 || needsCompaction(entries, model)) {
      const compaction = await compact(setting, model, entries, OVERFLOW_SCALES[overflows - 1] ?? 1, signal);
      if (!compaction) return [];
      await commit([compaction]);
    }
    const messages = visibleEntries(entries).flatMap((entry) => toPromptMessages(entry, model));
    const message = await callModel(setting, model, { ...preamble, messages }, signal, "streamed");
    if (!message) return [];
    const answer: EntryBody[] = [{ type: "assistant", message }];
    if (message.stopReason === "aborted") return answer;

    const calls = toolCallsOf(message);
    if (calls.length > 0) {
      progress.note(message);
      return useTools(await commit(answer), calls, "first");
    }
    const ending = { outcome: "finished" as const, text: textOf(message.content) };
    await underLease(hub, thread, async (change, locked) =>
      endTurn(change, locked, answer, ending, await charge(change, locked, model.hasPrice, answer)),
    );
    return undefined;
  }

  function stepWithinWindow(overflows = 0): Promise<EntryBody[] | undefined> {
    return step(overflows).catch((error) => {
      if (error instanceof ContextOverflow && overflows < OVERFLOW_SCALES.length)
        return stepWithinWindow(overflows + 1);
      throw error;
    });
  }

  async function commit(bodies: EntryBody[]): Promise<number> {
    entries.push(
      ...(await underLease(hub, thread, async (change, locked) =>
        appendEntries(change, locked, bodies, await charge(change, locked, model.hasPrice, bodies)),
      )),
    );
    return entries.at(-1)?.seq ?? 0;
  }

  const cutOff = unansweredCalls(entries);
  let produced =
    attempt === "first" ? await stepWithinWindow() : cutOff ? await useTools(cutOff.seq, cutOff.calls, "resumed") : [];
  while (produced) {
    handedOver.throwIfAborted();
    const bodies = produced;
    const settled = control.knownInterrupts;
    const appended = await underLease(hub, thread, async (change, locked) =>
      passStepBoundary(change, locked, bodies, await charge(change, locked, model.hasPrice, bodies)).finally(() =>
        Object.assign(thread, locked),
      ),
    );
    if (!appended) return;
    await extendContext(hub.db, thread, entries, appended);
    control.beginStep([...settled, ...readIds(appended)]);
    produced = await stepWithinWindow();
  }
}

export function readIds(entries: Entry[]): string[] {
  return entries.flatMap((entry) => (entry.type === "message" ? [entry.messageId] : []));
}
