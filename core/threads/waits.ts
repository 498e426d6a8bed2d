import { and, eq, inArray } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import type { Wait } from "./status.ts";
import { waits } from "./tables.ts";

/** Notes something outstanding that will wake the thread. `key` tells one wait of a kind from another. */
export async function beginWait(db: Queryable, threadId: string, wait: Wait & { key: string }): Promise<void> {
  await db
    .insert(waits)
    .values({ threadId, ...wait })
    .onConflictDoUpdate({ target: [waits.threadId, waits.kind, waits.key], set: { label: wait.label } });
}

export async function endWait(db: Queryable, threadId: string, kind: string, key: string): Promise<void> {
  await db.delete(waits).where(and(eq(waits.threadId, threadId), eq(waits.kind, kind), eq(waits.key, key)));
}

export async function findWaits(
  db: Queryable,
  threadIds: string[],
): Promise<Map<string, (typeof waits.$inferSelect)[]>> {
  const rows = await db.select().from(waits).where(inArray(waits.threadId, threadIds)).orderBy(waits.kind, waits.key);
  return Map.groupBy(rows, (wait) => wait.threadId);
}
