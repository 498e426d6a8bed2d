import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { announceChange } from "../threads/update-thread.ts";
import { holdsOthersMessages } from "./holding.ts";
import { rouseThread } from "./rouse-thread.ts";
import type { EditEvent, WakeOutcome } from "./wake-event.ts";

/** The thread that an edit is for: the one that listens where it was made, unless it waits in one from before `!new`. */
export async function findEditedThreadId(db: Queryable, listenerId: string, key: string): Promise<string> {
  const isIt = and(eq(messages.key, key), isNotNull(messages.userId));
  if ((await db.$count(messages, and(eq(messages.threadId, listenerId), isIt))) > 0) return listenerId;
  // Spelled out, so that the two partial indexes serve.
  const isWaiting = sql`(${messages.state} = 'unread' or ${messages.state} = 'held')`;
  const [waiting] = await db.select({ threadId: messages.threadId }).from(messages).where(and(isWaiting, isIt));
  return waiting?.threadId ?? listenerId;
}

/** Changes or withdraws a message of a locked thread, unless the agent has read it. */
export async function applyEdit(
  change: Change,
  thread: Thread,
  { key, text, mode: askedMode, sendsNow }: EditEvent,
): Promise<WakeOutcome> {
  const isWaiting = and(
    eq(messages.threadId, thread.id),
    eq(messages.key, key),
    inArray(messages.state, ["unread", "held"]),
  );
  const [before] = await change.tx.select().from(messages).where(isWaiting);
  if (!before) return { decision: "ignore", reason: "The agent has read the message, or never had it", thread };

  if (sendsNow && before.state === "held")
    throw new Refusal("CONFLICT", "The message is held until the thread's owner allows it.");
  const editedMode = before.mode === "context" ? before.mode : (askedMode ?? before.mode);
  const mode = sendsNow ? "interrupt" : editedMode;
  // The owner allowed the words that they saw, and no others.
  const isOthersRewording = text !== before.text && before.userId !== null && before.userId !== thread.ownerId;
  const state = isOthersRewording && (await holdsOthersMessages(change.tx, thread)) ? "held" : before.state;
  await change.tx
    .update(messages)
    .set(text === undefined ? { state: "withdrawn" } : { text, mode, state })
    .where(isWaiting);
  if (text !== undefined && (sendsNow || mode !== before.mode) && state === "unread")
    await rouseThread(change, thread, { ...before, mode });
  announceChange(change, thread.id);
  return {
    decision: "control",
    reason: `An unread message was ${text === undefined ? "withdrawn" : "edited"}`,
    thread,
    messageId: before.id,
  };
}
