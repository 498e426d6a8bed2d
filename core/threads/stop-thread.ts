import { dropPutOffAnswers } from "../helpers/put-off-answers.ts";
import { type Address, isAmong, isOnPlatform, withoutRepeats } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { clearWaiting } from "../waiting/clear-waiting.ts";
import { addContext } from "../wakes/add-context.ts";
import { toMicros } from "../wakes/wake-event.ts";
import { isRequest } from "./askers.ts";
import { findUnread } from "./inbox.ts";
import { postProgress, postQueuedProgress, turnDestinations } from "./progress.ts";
import type { Thread } from "./tables.ts";
import { announceChange, updateThread } from "./update-thread.ts";
import { findWaits } from "./waits.ts";

const WAITS_ENDED = "You were stopped. Your timers and background commands were ended, and will not wake you.";

/** The threads that wait for this one's answer, and that the end of a turn will not tell. */
async function findAwaiting(change: Change, thread: Thread, hadMoreToDo: boolean): Promise<Address[]> {
  const { id, home, isDue, openTurn } = thread;
  const unread = isDue ? (await findUnread(change.tx, id)).filter(isRequest) : [];
  const waiting = [
    ...(hadMoreToDo && home ? [home] : []),
    ...unread.flatMap(({ replyTo }) => replyTo ?? []),
    ...(await dropPutOffAnswers(change, id)),
  ];
  const told = openTurn === null ? [] : turnDestinations(thread);
  return withoutRepeats(waiting).filter((to) => !isOnPlatform(to) && !isAmong(told, to));
}

/** `report` is for the threads that wait for it. */
async function halt(change: Change, thread: Thread, report: string, givesUpWaits: boolean): Promise<void> {
  const { id, openTurn } = thread;
  const wasWaiting = await clearWaiting(change.tx, id);
  if (openTurn === null && thread.queueReason) await postQueuedProgress(change, thread, "stopped");
  else if (openTurn === null && wasWaiting) await postProgress(change, thread, "stopped");
  const note = { key: `stopped:${thread.lastSeq}`, text: WAITS_ENDED, sentAtMicros: toMicros(change.hub.clock.now()) };
  if (wasWaiting) await addContext(change, thread, "rouse", [note]);
  for (const to of await findAwaiting(change, thread, wasWaiting || thread.isDue || givesUpWaits))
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
