import { and, eq, inArray, sql } from "drizzle-orm";
import { type Address, isOnPlatform } from "../outbox/outgoing.ts";
import type { Queryable } from "../store/database.ts";
import type { Wait } from "./status.ts";
import { threads, waits } from "./tables.ts";

/** Whether a wait is sure to end in another turn. One on checks may end silently. */
export const endsInTurn = ({ kind }: Wait): boolean =>
  ["timer", "command", "subagent", "crew", "answer"].includes(kind);

/** Notes something outstanding that will wake the thread. `key` tells one wait of a kind from another. */
export async function beginWait(db: Queryable, threadId: string, wait: Wait & { key: string }): Promise<void> {
  const places = sql`(select ${threads.turnPlaces} || ${threads.turnListeners} from ${threads} where ${threads.id} = ${threadId})`;
  await db
    .insert(waits)
    .values({ threadId, places, ...wait })
    .onConflictDoUpdate({ target: [waits.threadId, waits.kind, waits.key], set: { label: wait.label } });
}

/** Gives the places on platforms where it began, which are none if it began in the app. Nothing if there was no such wait. */
export async function endWait(
  db: Queryable,
  threadId: string,
  kind: string,
  key: string,
): Promise<Address[] | undefined> {
  const isThis = and(eq(waits.threadId, threadId), eq(waits.kind, kind), eq(waits.key, key));
  const [ended] = await db.delete(waits).where(isThis).returning();
  return ended?.places.filter(isOnPlatform);
}

export async function findWaits(
  db: Queryable,
  threadIds: string[],
): Promise<Map<string, (typeof waits.$inferSelect)[]>> {
  const rows = await db.select().from(waits).where(inArray(waits.threadId, threadIds)).orderBy(waits.kind, waits.key);
  return Map.groupBy(rows, (wait) => wait.threadId);
}
