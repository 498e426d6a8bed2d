import { findComputer } from "../computers/computer-workspace.ts";
import type { Config } from "../config.ts";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { findQueueReason } from "../images/queue-reason.ts";
import { type Change, inChange } from "../store/change.ts";
import { isDatabaseFailure } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { extendContext, readContext } from "../threads/context.ts";
import type { Entry } from "../threads/entry.ts";
import { findUnread, wakesThread } from "../threads/inbox.ts";
import { LeaseLost, releaseLease, TURNS_QUEUE, takeLease, underLease } from "../threads/lease.ts";
import { postQueuedProgress } from "../threads/progress.ts";
import type { Message, Thread } from "../threads/tables.ts";
import { announceChange, updateThread } from "../threads/update-thread.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { endTurn } from "./end-turn.ts";
import { readIds, runSteps, unansweredCalls } from "./run-steps.ts";
import { type Attempt, toResultBody } from "./run-tools.ts";
import { passStepBoundary } from "./step-boundary.ts";
import { OUTCOME_UNKNOWN } from "./tool.ts";
import { TurnControl } from "./turn-control.ts";
import { loadTurnSetting } from "./turn-setting.ts";

interface TakenTurn {
  thread: Thread;
  attempt: Attempt;
  entries: Entry[];
  unread: Message[];
}

/** Takes the lease, and opens a turn unless a worker before this one left one open. */
async function takeTurn(change: Change, threadId: string): Promise<TakenTurn | undefined> {
  const { tx } = change;
  const thread = await takeLease(change, threadId);
  if (!thread) return undefined;
  const [entries, unread] = await Promise.all([readContext(tx, thread), findUnread(tx, threadId)]);
  if (thread.openTurn !== null) return { thread, attempt: "resumed", entries, unread };
  if (!unread.some(wakesThread)) {
    await updateThread(tx, thread, { isDue: false, leaseUntil: null });
    return undefined;
  }
  const queueReason = await findQueueReason(change, thread);
  if (queueReason) {
    await updateThread(tx, thread, { queueReason, leaseUntil: null });
    await postQueuedProgress(change, thread, "queued");
    announceChange(change, threadId);
    return undefined;
  }
  const opening = await passStepBoundary(change, thread, []);
  return (
    opening && { thread, attempt: "first", entries: await extendContext(tx, thread, entries, opening), unread: [] }
  );
}

function failTurn(hub: Hub, { thread, entries }: TakenTurn, error: unknown): Promise<void> {
  const closing = unansweredCalls(entries)?.calls.map((call) => toResultBody(call, OUTCOME_UNKNOWN)) ?? [];
  return underLease(hub, thread, async (change, locked) =>
    endTurn(change, locked, closing, {
      outcome: "failed",
      text: (await threadMasker(hub, change.tx, locked)).mask(describeError(error)),
    }),
  );
}

async function runTurn(hub: Hub, threadId: string, shutdown: AbortSignal): Promise<void> {
  // Listening starts first, so that no interrupt falls between reading the inbox and the first step.
  using control = new TurnControl(hub, threadId, shutdown);
  const turn = await inChange(hub, (change) => takeTurn(change, threadId));
  if (!turn) return;
  const { thread, entries, attempt } = turn;
  control.hold(thread);
  control.beginStep(readIds(entries));
  control.observe(
    thread.isStopping,
    turn.unread.flatMap(({ id, mode }) => (mode === "interrupt" ? id : [])),
  );
  try {
    const [setting, model, computer] = await Promise.all([
      loadTurnSetting(hub, thread),
      hub.models.find(thread.model),
      findComputer(hub.db, thread.computerId),
    ]);
    await runSteps({ setting, model, computer, control, entries }, attempt);
  } catch (err) {
    if (err instanceof LeaseLost) return hub.log.warn({ threadId }, "A turn was taken over by another worker");
    if (shutdown.aborted) return releaseLease(hub, thread);
    // The lease runs out, and the turn is resumed from what was stored.
    if (isDatabaseFailure(err)) throw err;
    if (!(err instanceof Refusal)) hub.log.error({ err, threadId }, "A turn failed");
    await failTurn(hub, turn, err);
  }
}

/** Which turns are due depends on the host, so `routeTurns` finds them. */
export function turnJob(config: Config): Job {
  return { queue: TURNS_QUEUE, concurrency: config.ROUSE_MAX_TURNS, run: runTurn, findDue: async () => [] };
}
