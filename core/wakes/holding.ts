import { and, eq, inArray, isNotNull } from "drizzle-orm";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { messages, type Thread, threads } from "../threads/tables.ts";
import { announceChange } from "../threads/update-thread.ts";
import { carriesPersonalVariables } from "../variables/thread-variables.ts";
import { addContext } from "./add-context.ts";
import { rouseThread } from "./rouse-thread.ts";

/** A helper on a machine of its own can still instruct the threads above it. */
export async function reachesComputer(db: Queryable, thread: Thread): Promise<boolean> {
  const isOnComputerAbove = and(inArray(threads.id, thread.payers), isNotNull(threads.computerId));
  return thread.computerId !== null || (thread.payers.length > 0 && (await db.$count(threads, isOnComputerAbove)) > 0);
}

/** Whether a thread works with something of its owner's own: their computer, or their personal variables. */
export async function holdsOthersMessages(db: Queryable, thread: Thread): Promise<boolean> {
  return (await reachesComputer(db, thread)) || carriesPersonalVariables(db, thread);
}

/** Lets a held message of a locked thread through, or drops it. False if it is not held. */
export async function settleHeld(
  change: Change,
  thread: Thread,
  messageId: string,
  isAllowed: boolean,
): Promise<boolean> {
  const [message] = await change.tx
    .update(messages)
    .set({ state: isAllowed ? "unread" : "withdrawn" })
    .where(and(eq(messages.id, messageId), eq(messages.state, "held")))
    .returning();
  if (message && isAllowed) {
    await addContext(change, thread, message.source, message.heldContext ?? []);
    await rouseThread(change, thread, message);
  }
  announceChange(change, thread.id);
  return message !== undefined;
}
