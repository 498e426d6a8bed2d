import { and, eq } from "drizzle-orm";
import { type Address, addressKey, isAmong } from "../../core/outbox/outgoing.ts";
import { outbox } from "../../core/outbox/tables.ts";
import type { Queryable, Transaction } from "../../core/store/database.ts";
import { turnDestinations } from "../../core/threads/progress.ts";
import { threads } from "../../core/threads/tables.ts";
import { conversations } from "../../core/wakes/tables.ts";
import { linearConversation } from "../../handlers/linear/names.ts";
import { rootCommentIdOf, type SessionEvent } from "../../handlers/linear/payloads.ts";
import { type LinearConversation, linearConversations, linearSessions } from "./tables.ts";

export async function findLinearConversation(db: Queryable, { id }: Address): Promise<LinearConversation | undefined> {
  const [conversation] = await db.select().from(linearConversations).where(eq(linearConversations.id, id));
  return conversation;
}

export async function saveLinearConversation(
  db: Queryable,
  { id }: Address,
  changes: Partial<LinearConversation> = {},
): Promise<void> {
  const set = { ...changes, id };
  await db.insert(linearConversations).values(set).onConflictDoUpdate({ target: linearConversations.id, set });
}

/** The conversation of a session, by the session's id or that of its first comment. */
export async function findSessionAddress(
  db: Queryable,
  by: "id" | "rootCommentId",
  id: string,
): Promise<Address | undefined> {
  const [session] = await db.select().from(linearSessions).where(eq(linearSessions[by], id)).limit(1);
  return session && { platform: "linear", id: session.conversationId };
}

/** The conversation of a thread of comments, which for a session's own is the one where the session was asked for. */
export async function findCommentsAddress(db: Queryable, issueId: string, rootId: string): Promise<Address> {
  return (await findSessionAddress(db, "rootCommentId", rootId)) ?? linearConversation(issueId, rootId);
}

/** Makes a new session the place where the hub speaks in a conversation. False if the session is known. */
export async function attachSession(
  tx: Transaction,
  event: SessionEvent,
  address: Address,
  awaitsStart = false,
): Promise<boolean> {
  const { id } = event.agentSession;
  if (await findSessionAddress(tx, "id", id)) return false;
  await saveLinearConversation(tx, address, { sessionId: id, awaitsStart, linkedUrls: [] });
  await tx.insert(linearSessions).values({ id, rootCommentId: rootCommentIdOf(event), conversationId: address.id });
  return true;
}

/** Whether a turn is under way, or about to be, whose ending will be posted here. */
export async function isTurnRunning(db: Queryable, address: Address): Promise<boolean> {
  const key = addressKey(address);
  const [found] = await db
    .select({ thread: threads })
    .from(conversations)
    .innerJoin(threads, eq(threads.id, conversations.threadId))
    .where(eq(conversations.key, key));
  if (!found) return false;
  const { thread } = found;
  return thread.isDue || (thread.openTurn !== null && isAmong(turnDestinations(thread), address));
}

/** Whether the words that end a turn wait to be sent here. They are stored together with its last progress. */
export async function isEndingQueued(db: Queryable, address: Address): Promise<boolean> {
  const isQueued = and(eq(outbox.lane, addressKey(address)), eq(outbox.state, "pending"));
  const queued = await db.select({ item: outbox.item }).from(outbox).where(isQueued);
  return queued.some(({ item }) => item.type === "reply" || (item.type === "notice" && item.outcome));
}
