import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { clearWaiting } from "../waiting/clear-waiting.ts";
import type { Thread } from "./tables.ts";
import { announceChange, updateThread } from "./update-thread.ts";
import { findWaits } from "./waits.ts";

/** With no turn to end, nothing else would tell a parent that is waiting. */
async function tellParent(change: Change, { id, openTurn, home }: Thread): Promise<void> {
  if (openTurn === null && home?.platform === THREAD_PLATFORM)
    await post(change, home, { type: "notice", outcome: "stopped", markdown: "Stopped." }, id);
}

/**
 * Ends a locked thread's turn, timers and background commands, and starts no new turn. Unread messages wait for the
 * next wake, and its helpers carry on.
 */
export async function stopThread(change: Change, thread: Thread): Promise<void> {
  const hadMoreToDo = (await clearWaiting(change.tx, thread.id)) || thread.isDue;
  if (hadMoreToDo) await tellParent(change, thread);
  await updateThread(change.tx, thread, { isDue: false, queueReason: null, isStopping: thread.openTurn !== null });
  announceChange(change, thread.id);
  change.afterCommit(() => change.hub.signals.send(thread.id, { type: "stop" }));
}

export async function archiveThread(change: Change, thread: Thread): Promise<void> {
  await stopThread(change, thread);
  // Its own helpers' reports will no longer wake it.
  if ((await findWaits(change.tx, [thread.id])).size > 0) await tellParent(change, thread);
  await updateThread(change.tx, thread, { archived: true });
}
