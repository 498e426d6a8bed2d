import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { clearWaiting } from "../waiting/clear-waiting.ts";
import type { Thread } from "./tables.ts";
import { announceChange, updateThread } from "./update-thread.ts";

/**
 * Ends a locked thread's turn, timers and background commands, and starts no new turn. Unread messages wait for the
 * next wake, and its helpers carry on.
 */
export async function stopThread(change: Change, thread: Thread): Promise<void> {
  const hadMoreToDo = (await clearWaiting(change.tx, thread.id)) || thread.isDue;
  // With no turn to end, nothing else would tell a parent that is waiting.
  if (hadMoreToDo && thread.openTurn === null && thread.home?.platform === THREAD_PLATFORM) {
    await post(change, thread.home, { type: "notice", outcome: "stopped", markdown: "Stopped." }, thread.id);
  }
  await updateThread(change.tx, thread, { isDue: false, queueReason: null, isStopping: thread.openTurn !== null });
  announceChange(change, thread.id);
  change.afterCommit(() => change.hub.signals.send(thread.id, { type: "stop" }));
}

export async function archiveThread(change: Change, thread: Thread): Promise<void> {
  await stopThread(change, thread);
  await updateThread(change.tx, thread, { archived: true });
}
