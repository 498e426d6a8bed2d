import { and, eq, lte, sql } from "drizzle-orm";
import { type AnyPgColumn, type PgTable, text } from "drizzle-orm/pg-core";
import { fromNow, MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { counter, instant } from "./columns.ts";
import { dueRows, type Job } from "./jobs.ts";
import { retryDelayMs } from "./retry-delay.ts";

const HOLD_MS = 2 * MINUTE_MS;
const BACKOFF = { firstMs: 500, longestMs: 5 * MINUTE_MS };

export const dueColumns = () => ({ key: text().primaryKey(), dueAt: instant(), attempts: counter() });

type DueTable = PgTable & Record<"key" | "dueAt" | "attempts", AnyPgColumn>;

/** Works on each row of a table with `dueColumns` when its time comes, until `work` clears or moves that time. */
export function dueJob<Table extends DueTable>(
  queue: string,
  rows: Table,
  work: (hub: Hub, row: Table["$inferSelect"]) => Promise<unknown>,
): Job {
  const table: DueTable = rows;
  return {
    queue,
    concurrency: 4,
    async run(hub, key) {
      const [row] = await hub.db
        .update(table)
        .set({ dueAt: fromNow(hub.clock, HOLD_MS), attempts: sql`${table.attempts} + 1` })
        .where(and(eq(table.key, key), lte(table.dueAt, hub.clock.now())))
        .returning();
      if (!row) return;
      await work(hub, row).catch(async (err) => {
        hub.log.warn({ err, queue, key }, "An attempt failed");
        const dueAt = fromNow(hub.clock, retryDelayMs(BACKOFF, Number(row.attempts), err));
        await hub.db.update(table).set({ dueAt }).where(eq(table.key, key));
      });
    },
    findDue: dueRows(table.key, (hub) => lte(table.dueAt, hub.clock.now()), { version: table.attempts }),
  };
}
