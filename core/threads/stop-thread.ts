import type { Change } from "../store/change.ts";
import type { Thread } from "./tables.ts";
import { announceChange, updateThread } from "./update-thread.ts";

/** Ends a locked thread's turn and starts no new one. Unread messages wait for the next wake. */
export async function stopThread(change: Change, thread: Thread): Promise<void> {
  await updateThread(change.tx, thread, { isDue: false, queueReason: null, isStopping: thread.openTurn !== null });
  announceChange(change, thread.id);
  change.afterCommit(() => change.hub.signals.send(thread.id, { type: "stop" }));
}

export async function archiveThread(change: Change, thread: Thread): Promise<void> {
  await stopThread(change, thread);
  await updateThread(change.tx, thread, { archived: true });
}
