import { withCheckpoints } from "../checkpoints/with-checkpoints.ts";
import { openComputerWorkspace } from "../computers/computer-workspace.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { extendContext } from "../threads/context.ts";
import type { Entry, EntryBody } from "../threads/entry.ts";
import { charge } from "../threads/guard.ts";
import { underLease } from "../threads/lease.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { ContextOverflow, callModel, ImagesRefused } from "./call-model.ts";
import { compact, needsCompaction } from "./compaction.ts";
import { endTurn } from "./end-turn.ts";
import { textOf, toolCallsOf } from "./messages.ts";
import type { ToolCall } from "./models.ts";
import { toPromptMessages, visibleEntries } from "./prompt.ts";
import { imageRefusal } from "./refused-images.ts";
import { reportProgress } from "./report-progress.ts";
import type { Attempt } from "./run-tools.ts";
import { passStepBoundary } from "./step-boundary.ts";
import { openToolbox, type Turn } from "./toolbox.ts";
import { openWorkspace } from "./workspace.ts";

/** How much of the window each further compaction aims for, when the provider says that the prompt is too long. */
const OVERFLOW_SCALES = [1, 0.25, 0.05];

const CUT_OFF = "This answer was cut off at the model's output limit. Ask for the rest.";

/** The calls of a step that was cut off before its results were stored. */
export function unansweredCalls(entries: Entry[]): { entry: Entry; calls: ToolCall[] } | undefined {
  const last = entries.findLast(({ type }) => type === "assistant" || type === "tool_result");
  const calls = last?.type === "assistant" ? toolCallsOf(last.message) : [];
  return last && calls.length > 0 ? { entry: last, calls } : undefined;
}

export function readIds(entries: Entry[]): string[] {
  return entries.flatMap((entry) => (entry.type === "message" ? [entry.messageId] : []));
}

/** Runs an open turn to its end. */
export async function runSteps(turn: Turn, attempt: Attempt): Promise<void> {
  const { setting, model, control, entries } = turn;
  const { hub, thread, masker } = setting;
  using resources = new DisposableStack();
  const progress = resources.use(reportProgress(hub, thread));
  await using workspace = withCheckpoints(
    setting,
    turn.computer ? openComputerWorkspace(setting, turn.computer) : openWorkspace(setting, control.handedOver),
  );
  const toolbox = await openToolbox(turn, workspace, resources);

  /** Stores `bodies` in the given way, with what their model calls cost. */
  function store<Result>(
    bodies: EntryBody[],
    write: (change: Change, locked: Thread, bodies: EntryBody[], spent: Partial<Thread>) => Promise<Result>,
  ): Promise<Result> {
    return underLease(hub, thread, async (change, locked) => {
      const result = await write(change, locked, bodies, await charge(change, locked, model.hasPrice, bodies));
      Object.assign(thread, locked);
      return result;
    });
  }

  /** Gives what the step has produced and not yet stored, or nothing if it ended the turn. */
  async function step(overflows: number): Promise<EntryBody[] | undefined> {
    const signal = AbortSignal.any([control.interrupted, control.handedOver]);
    if (overflows > 0 || needsCompaction(entries, model)) {
      const compaction = await compact(setting, model, entries, OVERFLOW_SCALES[overflows - 1] ?? 1, signal);
      if (!compaction) return [];
      entries.push(...(await store([compaction], appendEntries)));
    }
    const messages = visibleEntries(entries).flatMap((entry) => toPromptMessages(entry, model));
    const message = storable(
      masker,
      await callModel(setting, model, { ...toolbox.preamble, messages }, signal, "streamed"),
    );
    if (!message) return [];
    const answer: EntryBody[] = [{ type: "assistant", message }];
    if (message.stopReason === "aborted") return answer;

    const calls = toolCallsOf(message);
    if (calls.length > 0) {
      progress.note(message);
      const stored = await store(answer, appendEntries);
      entries.push(...stored);
      return toolbox.use(only(stored), calls, "first");
    }
    await workspace.finish("finished");
    const ending = { outcome: "finished" as const, text: textOf(message.content) };
    if (message.stopReason === "length") {
      answer.push({ type: "warning", text: CUT_OFF });
      ending.text = `${ending.text}\n\n${CUT_OFF}`.trimStart();
    }
    await store(answer, (change, locked, bodies, spent) => endTurn(change, locked, bodies, ending, spent));
    return undefined;
  }

  function stepWithinWindow(overflows = 0): Promise<EntryBody[] | undefined> {
    return step(overflows).catch((error) => {
      if (error instanceof ImagesRefused) return [imageRefusal(masker.mask(error.message))];
      if (error instanceof ContextOverflow && overflows < OVERFLOW_SCALES.length)
        return stepWithinWindow(overflows + 1);
      throw error;
    });
  }

  async function resume(): Promise<EntryBody[]> {
    const cutOff = unansweredCalls(entries);
    return cutOff ? toolbox.use(cutOff.entry, cutOff.calls, "resumed") : [];
  }

  for (
    let produced = await (attempt === "first" ? stepWithinWindow() : resume());
    produced;
    produced = await stepWithinWindow()
  ) {
    control.handedOver.throwIfAborted();
    const settled = control.knownInterrupts;
    const appended = await store(produced, passStepBoundary);
    if (!appended) return workspace.finish(thread.isPaused ? "paused" : "stopped");
    await extendContext(hub.db, thread, entries, appended);
    control.beginStep([...settled, ...readIds(appended)]);
  }
}
