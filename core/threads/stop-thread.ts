import { dropPutOffAnswers } from "../helpers/put-off-answers.ts";
import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { clearWaiting } from "../waiting/clear-waiting.ts";
import { postProgress, postQueuedProgress } from "./progress.ts";
import type { Thread } from "./tables.ts";
import { announceChange, updateThread } from "./update-thread.ts";
import { findWaits } from "./waits.ts";

/** `report` is what the threads that wait for it are told, since with no turn to end, nothing else would tell them. */
async function halt(change: Change, thread: Thread, report: string, givesUpWaits: boolean): Promise<void> {
  const { id, openTurn, home } = thread;
  const wasWaiting = await clearWaiting(change.tx, id);
  const hadMoreToDo = wasWaiting || thread.isDue || givesUpWaits;
  if (openTurn === null && thread.queueReason) await postQueuedProgress(change, thread, "stopped");
  else if (openTurn === null && wasWaiting) await postProgress(change, thread, "stopped");
  const parent = hadMoreToDo && openTurn === null && home?.platform === THREAD_PLATFORM ? [home] : [];
  for (const to of [...parent, ...(await dropPutOffAnswers(change, id))])
    await post(change, to, { type: "notice", outcome: "stopped", markdown: report }, id);
  await updateThread(change.tx, thread, { isDue: false, queueReason: null, isStopping: openTurn !== null });
  announceChange(change, id);
  change.afterCommit(() => change.hub.signals.send(id, { type: "stop" }));
}

/**
 * Ends a locked thread's turn, timers and background commands, and starts no new turn. Unread messages wait for the
 * next wake, and its helpers carry on.
 */
export function stopThread(change: Change, thread: Thread): Promise<void> {
  return halt(change, thread, "Stopped.", false);
}

export async function archiveThread(change: Change, thread: Thread): Promise<void> {
  // Its own helpers' reports will no longer wake it.
  await halt(change, thread, "A person archived it.", (await findWaits(change.tx, [thread.id])).size > 0);
  await updateThread(change.tx, thread, { archived: true });
}
