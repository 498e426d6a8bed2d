import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Progress } from "../outbox/outgoing.ts";
import { underLease } from "../threads/lease.ts";
import { platformDestinations, postProgress } from "../threads/progress.ts";
import type { Thread } from "../threads/tables.ts";
import { callSubject } from "./call-subject.ts";
import { textOf, toolCallsOf } from "./messages.ts";
import type { AssistantMessage } from "./models.ts";

/** The reaction has already gone out, so the first report can let the machine's start have the processor. */
const FIRST_REPORT_MS = 250;
const REPORT_INTERVAL_MS = 3 * SECOND_MS;
/** A report costs as much as a step does, and platforms take only so many. On a busy worker, turns report less often. */
const MAX_REPORTS_PER_SECOND = 5;
const MAX_ACTIONS = 10;
const SUMMARY_CHARACTERS = 200;

const lastReportAt = new WeakMap<Hub, number>();

/** Books the worker's next free moment for a report, and gives the wait until then. */
function waitInLineMs(hub: Hub): number {
  const now = performance.now();
  const at = Math.max(now, (lastReportAt.get(hub) ?? 0) + SECOND_MS / MAX_REPORTS_PER_SECOND);
  lastReportAt.set(hub, at);
  return at - now;
}

/** Tells the platforms what a turn is doing, in batches and off the path of its steps. */
export function reportProgress(hub: Hub, thread: Thread): Disposable & { note(message: AssistantMessage): void } {
  const turn = thread.openTurn;
  let news: Pick<Progress, "thought" | "actions"> | undefined = { thought: undefined, actions: [] };

  function lookForNews(): void {
    const hasNews = news && platformDestinations(thread).length > 0;
    timer = hasNews ? setTimeout(report, waitInLineMs(hub)) : setTimeout(lookForNews, REPORT_INTERVAL_MS);
  }

  function report(): void {
    timer = setTimeout(lookForNews, REPORT_INTERVAL_MS);
    const batch = news;
    news = undefined;
    underLease(hub, thread, async (change, locked) => {
      if (locked.openTurn === turn) await postProgress(change, locked, "working", batch);
    }).catch((err) => hub.log.debug({ err }, "Progress was not reported"));
  }
  let timer = setTimeout(lookForNews, FIRST_REPORT_MS);

  return {
    note(message) {
      const actions = toolCallsOf(message).map(({ name, arguments: input }) => ({
        tool: name,
        summary: hub.masker.mask(callSubject(input)).slice(0, SUMMARY_CHARACTERS),
      }));
      const thought = textOf(message.content).slice(0, 1000) || news?.thought;
      news = { thought, actions: [...(news?.actions ?? []), ...actions].slice(-MAX_ACTIONS) };
    },
    [Symbol.dispose]: () => clearTimeout(timer),
  };
}
