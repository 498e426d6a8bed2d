import { and, eq, sql } from "drizzle-orm";
import { type Address, addressKey } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { only, type Queryable, type Transaction } from "../store/database.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { type Conversation, conversations, deliveries } from "./tables.ts";

export async function findConversation(db: Queryable, address: Address): Promise<Conversation | undefined> {
  const [conversation] = await db
    .select()
    .from(conversations)
    .where(eq(conversations.key, addressKey(address)));
  return conversation;
}

/** Finds or makes the conversation, and holds it, so that two first messages cannot start two threads. */
export async function claimConversation(tx: Transaction, address: Address, sinceMicros: number): Promise<Conversation> {
  const earliest = sql`least(${conversations.sinceMicros}, ${sinceMicros})`;
  return only(
    await tx
      .insert(conversations)
      .values({ key: addressKey(address), sinceMicros })
      .onConflictDoUpdate({ target: conversations.key, set: { sinceMicros: earliest } })
      .returning(),
  );
}

/** True the first time that a message of a claimed conversation is to be told why no thread started. */
export async function claimAnswer(tx: Transaction, conversation: Conversation, answeredKey: string): Promise<boolean> {
  if (conversation.answeredKey === answeredKey) return false;
  await tx.update(conversations).set({ answeredKey }).where(eq(conversations.key, conversation.key));
  return true;
}

/** Gives the conversation its thread or its project, and lets the deliveries that waited for that go on. */
export async function settleConversation(
  change: Change,
  key: string,
  settled: { threadId: string } | { projectId: string },
): Promise<void> {
  const { hub, tx } = change;
  const [, unparked] = await Promise.all([
    tx.update(conversations).set(settled).where(eq(conversations.key, key)).execute(),
    tx
      .update(deliveries)
      .set({ state: "pending", availableAt: hub.clock.now() })
      .where(and(eq(deliveries.lane, key), sql`${deliveries.state} = 'parked'`))
      .execute(),
  ]);
  if (unparked.count > 0) change.afterCommit(() => hub.doorbell.ring(DELIVERIES_QUEUE, key));
}
