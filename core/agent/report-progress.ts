import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Progress } from "../outbox/outgoing.ts";
import { underLease } from "../threads/lease.ts";
import { platformDestinations, postProgress } from "../threads/progress.ts";
import type { Thread } from "../threads/tables.ts";
import { type AssistantMessage, textOf, toolCallsOf } from "./models.ts";

/** The reaction has already gone out, so the first report can let the machine's start have the processor. */
const FIRST_REPORT_MS = 250;
const REPORT_INTERVAL_MS = 3 * SECOND_MS;
const MAX_ACTIONS = 10;
const SUMMARY_CHARACTERS = 200;

/** Tells the platforms what a turn is doing, in batches and off the path of its steps. */
export function reportProgress(hub: Hub, thread: Thread): Disposable & { note(message: AssistantMessage): void } {
  const turn = thread.openTurn;
  let news: Pick<Progress, "thought" | "actions"> | undefined = { thought: undefined, actions: [] };

  function report(): void {
    timer = setTimeout(report, REPORT_INTERVAL_MS);
    const batch = news;
    if (!batch || platformDestinations(thread).length === 0) return;
    news = undefined;
    underLease(hub, thread, async (change, locked) => {
      if (locked.openTurn === turn) await postProgress(change, locked, "working", batch);
    }).catch((err) => hub.log.debug({ err }, "Progress was not reported"));
  }
  let timer = setTimeout(report, FIRST_REPORT_MS);

  return {
    note(message) {
      const actions = toolCallsOf(message).map(({ name, arguments: input }) => {
        const subject =
          input.command ?? input.path ?? input.url ?? input.title ?? input.note ?? input.code ?? input.name ?? "";
        return { tool: name, summary: hub.masker.mask(String(subject)).slice(0, SUMMARY_CHARACTERS) };
      });
      const thought = textOf(message.content).slice(0, 1000) || news?.thought;
      news = { thought, actions: [...(news?.actions ?? []), ...actions].slice(-MAX_ACTIONS) };
    },
    [Symbol.dispose]: () => clearTimeout(timer),
  };
}
