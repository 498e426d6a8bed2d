import { and, eq, like, sql } from "drizzle-orm";
import { type Address, isAmong, isOnPlatform } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { endsInTurn, findWaits } from "../threads/waits.ts";
import { addContext } from "../wakes/add-context.ts";
import { toMicros } from "../wakes/wake-event.ts";
import { reportsTo } from "./reports-to.ts";

const NOTE_KEY = "owed:";

/** The threads that must speak before this one can go on, directly or through others. */
async function findAwaitedIds({ tx }: Change, threadId: string): Promise<string[]> {
  const rows = await tx.execute<{ id: string }>(sql`
    with recursive awaited (id) as (
      select ${threadId}::uuid
      union select threads.id from awaited join waits on waits.thread_id = awaited.id join threads on threads.code = waits.key
    )
    select id from awaited`);
  return rows.map(({ id }) => id);
}

/**
 * Another thread's question gets one answer, so a turn that ends only to wait for it must not give that yet. A note in
 * the inbox carries the asker over to the next turn. Gives the places that are to be answered now.
 */
export async function putOffAnswers(change: Change, thread: Thread): Promise<Address[]> {
  const { id, turnPlaces, lastTurn } = thread;
  const askers = turnPlaces.filter((place) => !isOnPlatform(place) && !reportsTo(thread, place));
  if (askers.length === 0) return turnPlaces;
  const waits = (await findWaits(change.tx, [id])).get(id) ?? [];
  const awaitedBy = waits.filter(endsInTurn).flatMap(({ places }) => places);
  // Two threads that kept their answers from each other would wait for ever.
  const awaitedIds = await findAwaitedIds(change, id);
  const later = askers.filter((asker) => isAmong(awaitedBy, asker) && !awaitedIds.includes(asker.id));
  const notes = later.map((asker) => ({
    key: `${NOTE_KEY}${asker.id}:${lastTurn}`,
    text: "The agent that wrote to you has had no answer yet. It gets your first reply after the waiting is over.",
    replyTo: asker,
    sentAtMicros: toMicros(change.hub.clock.now()),
  }));
  await addContext(change, thread, "thread", notes);
  return turnPlaces.filter((place) => !later.includes(place));
}

/** Drops the notes of a thread that waits no longer, and gives the askers that they were for. */
export async function dropPutOffAnswers({ tx }: Change, threadId: string): Promise<Address[]> {
  const notes = await tx
    .update(messages)
    .set({ state: "withdrawn" })
    .where(and(eq(messages.threadId, threadId), sql`${messages.state} = 'unread'`, like(messages.key, `${NOTE_KEY}%`)))
    .returning();
  return notes.flatMap(({ replyTo }) => replyTo ?? []);
}
