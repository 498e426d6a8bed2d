import { and, eq, gt, isNotNull, or, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import { type Address, addressKey, withoutRepeats } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { only, type Queryable, type Transaction } from "../store/database.ts";
import { threads } from "../threads/tables.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { type Conversation, conversations, deliveries } from "./tables.ts";
import type { Verdict } from "./wake-event.ts";

const REQUEST_KEPT_MS = 7 * DAY_MS;

export async function findConversation(db: Queryable, address: Address): Promise<Conversation | undefined> {
  const [conversation] = await db
    .select()
    .from(conversations)
    .where(eq(conversations.key, addressKey(address)));
  return conversation;
}

/**
 * Finds or makes the conversation, and holds it, so that two first messages cannot start two threads. An earlier request
 * that was refused, or kept too long, is background from now on.
 */
export async function claimConversation(
  { hub, tx }: Change,
  address: Address,
  sinceMicros: number,
): Promise<Conversation> {
  const hasRequest = or(isNotNull(conversations.threadId), gt(conversations.requestKeptUntil, hub.clock.now()));
  const earliest = sql`least(case when ${hasRequest} then ${conversations.sinceMicros} end, ${sinceMicros})`;
  return only(
    await tx
      .insert(conversations)
      .values({ key: addressKey(address), sinceMicros })
      .onConflictDoUpdate({ target: conversations.key, set: { sinceMicros: earliest } })
      .returning(),
  );
}

/** Parks a request until its project has been named. */
export async function keepRequest({ hub, tx }: Change, { key }: Conversation, reason: string): Promise<Verdict> {
  const parkedUntil = fromNow(hub.clock, REQUEST_KEPT_MS);
  await tx.update(conversations).set({ requestKeptUntil: parkedUntil }).where(eq(conversations.key, key));
  return { decision: "park", reason, parkedUntil };
}

/** What is said or done after a request is parked for as long as that is kept. */
export function parkBehind(conversation: Conversation | undefined, reason: string): Verdict {
  return { decision: "park", reason, parkedUntil: conversation?.requestKeptUntil ?? undefined };
}

/** True the first time that a message of a claimed conversation is to be told why no thread started. */
export async function claimAnswer(tx: Transaction, conversation: Conversation, answeredKey: string): Promise<boolean> {
  if (conversation.answeredKey === answeredKey) return false;
  await tx.update(conversations).set({ answeredKey }).where(eq(conversations.key, conversation.key));
  return true;
}

/** Has the parked deliveries of a lane looked at again. */
export async function releaseParked({ hub, tx, afterCommit }: Change, lane: string): Promise<void> {
  const { count } = await tx
    .update(deliveries)
    .set({ state: "pending", availableAt: hub.clock.now() })
    .where(and(eq(deliveries.lane, lane), sql`${deliveries.state} = 'parked'`));
  if (count > 0) afterCommit(() => hub.doorbell.ring(DELIVERIES_QUEUE, lane));
}

/** Gives the conversation its thread or its project, and lets the deliveries that waited for that go on. */
export async function settleConversation(
  change: Change,
  key: string,
  settled: { threadId: string } | { projectId: string },
): Promise<void> {
  await Promise.all([
    change.tx.update(conversations).set(settled).where(eq(conversations.key, key)).execute(),
    releaseParked(change, key),
  ]);
}

/** Points a conversation at a thread. One thread may have several, on several platforms. */
export async function linkConversation(change: Change, address: Address, threadId: string): Promise<void> {
  const { key } = await claimConversation(change, address, 0);
  await settleConversation(change, key, { threadId });
}

const toAddress = (key: string): Address => ({
  platform: key.slice(0, key.indexOf(":")),
  id: key.slice(key.indexOf(":") + 1),
});

/** The conversations that talk to a thread and its home, which `!new` may have taken, where they can be posted to. */
export async function findThreadPlaces({ hub, tx }: Change, threadId: string): Promise<Address[]> {
  const rows = await tx
    .select({ home: threads.home, key: conversations.key })
    .from(threads)
    .leftJoin(conversations, eq(conversations.threadId, threads.id))
    .where(eq(threads.id, threadId));
  const addresses = rows.flatMap(({ home, key }) => [home, key && toAddress(key)].flatMap((place) => place || []));
  return withoutRepeats(addresses).filter(({ platform }) => hub.frontEnds.has(platform));
}
