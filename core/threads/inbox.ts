import { and, eq, getTableColumns, inArray, sql } from "drizzle-orm";
import { loadImages } from "../attachments/attachments.ts";
import { builtOnce } from "../store/built-once.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import type { EntryBody, MessageBody } from "./entry.ts";
import type { Thread } from "./tables.ts";
import { type Message, messages } from "./tables.ts";

const selectUnread = builtOnce(getTableColumns(messages), (db, fields) =>
  db
    .select(fields)
    .from(messages)
    .where(and(eq(messages.threadId, sql.placeholder("threadId")), sql`${messages.state} = 'unread'`))
    .orderBy(messages.sentAtMicros, messages.position),
);

export const findUnread = (db: Queryable, threadId: string): Promise<Message[]> => selectUnread(db, { threadId });

export const wakesThread = (message: Message): boolean => message.mode !== "context";

/** Which unread messages the agent reads now. A queued one gets a turn to itself, once nothing more pressing waits. */
export function pickMessages(unread: Message[], moment: "turn_start" | "between_steps"): Message[] {
  const isPressing = unread.some(({ mode }) => mode === "steer" || mode === "interrupt");
  const queued = moment === "turn_start" && !isPressing ? unread.find(({ mode }) => mode === "queue") : undefined;
  return unread.filter((message) => message.mode !== "queue" || message === queued);
}

async function toEntries({ hub }: Change, thread: Thread, message: Message): Promise<EntryBody[]> {
  const { id, mode, source, userId, authorName, text, replyTo, isInstruction, attachments, replacesSeq } = message;
  const body: MessageBody = {
    type: "message",
    messageId: id,
    mode,
    source,
    userId,
    author: authorName,
    text,
    replyTo,
    ...(isInstruction && { isInstruction }),
    ...(attachments && { attachments, images: await loadImages(hub, attachments) }),
  };
  return replacesSeq === null
    ? [body]
    : [{ type: "continued_from", threadId: thread.id, code: thread.code, upTo: replacesSeq - 1 }, body];
}

/** Marks messages as read, and gives the entries that must be appended in the same transaction. */
export async function consumeMessages(change: Change, thread: Thread, picked: Message[]): Promise<EntryBody[]> {
  if (picked.length === 0) return [];
  await change.tx
    .update(messages)
    .set({ state: "read" })
    .where(
      inArray(
        messages.id,
        picked.map(({ id }) => id),
      ),
    );
  const bodies = (await Promise.all(picked.map((message) => toEntries(change, thread, message)))).flat();
  // Going back comes first, or it would hide the other messages that are read now.
  const [furthestBack] = bodies
    .filter((body) => body.type === "continued_from")
    .sort((left, right) => left.upTo - right.upTo);
  return [...(furthestBack ? [furthestBack] : []), ...bodies.filter((body) => body.type === "message")];
}
