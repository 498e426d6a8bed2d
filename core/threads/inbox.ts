import { and, eq, inArray, not } from "drizzle-orm";
import type { Queryable, Transaction } from "../store/database.ts";
import type { MessageBody } from "./entry.ts";
import { type Message, messages } from "./tables.ts";

export function findUnread(db: Queryable, threadId: string): Promise<Message[]> {
  return db
    .select()
    .from(messages)
    .where(and(eq(messages.threadId, threadId), not(messages.isRead)))
    .orderBy(messages.sentAtMicros, messages.position)
    .execute();
}

export const wakesThread = (message: Message): boolean => message.mode !== "context";

/** Which unread messages the agent reads now. A queued one gets a turn to itself, once nothing more pressing waits. */
export function pickMessages(unread: Message[], moment: "turn_start" | "between_steps"): Message[] {
  const isPressing = unread.some(({ mode }) => mode === "steer" || mode === "interrupt");
  const queued = moment === "turn_start" && !isPressing ? unread.find(({ mode }) => mode === "queue") : undefined;
  return unread.filter((message) => message.mode !== "queue" || message === queued);
}

/** Marks messages as read, and gives the entries that must be appended in the same transaction. */
export async function consumeMessages(tx: Transaction, picked: Message[]): Promise<MessageBody[]> {
  if (picked.length === 0) return [];
  await tx
    .update(messages)
    .set({ isRead: true })
    .where(
      inArray(
        messages.id,
        picked.map(({ id }) => id),
      ),
    );
  return picked.map(({ id, mode, source, userId, authorName, text, replyTo }) => ({
    type: "message",
    messageId: id,
    mode,
    source,
    userId,
    author: authorName,
    text,
    replyTo,
  }));
}
