import type { Change } from "../store/change.ts";
import { GUARD_RESET } from "../threads/guard.ts";
import { TURNS_QUEUE } from "../threads/lease.ts";
import type { Message, Thread } from "../threads/tables.ts";
import { updateThread } from "../threads/update-thread.ts";

/** Makes a locked thread due for an unread message, and rings for a turn or interrupts the one that is open. */
export async function rouseThread(
  change: Change,
  thread: Thread,
  message: Pick<Message, "id" | "mode" | "userId">,
  alsoSet: Partial<Thread> = {},
): Promise<void> {
  const { hub, tx } = change;
  if (message.mode === "context") return;
  const now = hub.clock.now();
  const fromPerson = { ...GUARD_RESET, archived: false, isAsking: false, queueReason: null, lastPersonAt: now };
  const fromElsewhere = { wakesSincePerson: thread.wakesSincePerson + 1 };
  await updateThread(tx, thread, {
    ...alsoSet,
    isDue: true,
    activeAt: now,
    ...(message.userId ? fromPerson : fromElsewhere),
  });
  change.afterCommit(() => {
    // An open turn looks at the inbox before it ends, under the lock that this change holds.
    if (thread.openTurn === null) hub.doorbell.ring(TURNS_QUEUE, thread.id);
    else if (message.mode === "interrupt") hub.signals.send(thread.id, { type: "interrupt", messageId: message.id });
  });
}
