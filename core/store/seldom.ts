import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Hub } from "../hub.ts";
import { type Job, SWEEP_LIMIT } from "./jobs.ts";

/** For work that is in no hurry: this looks only once in `intervalMs`. */
export function seldom(intervalMs: number, findDue: Job["findDue"]): Job["findDue"] {
  const lastLooks = new WeakMap<Hub, number>();
  return async (hub) => {
    const now = hub.clock.now().getTime();
    if (now - (lastLooks.get(hub) ?? 0) < intervalMs) return [];
    lastLooks.set(hub, now);
    return findDue(hub);
  };
}

/** The same, where the work is one column of the rows that meet a condition. */
export function seldomRows(intervalMs: number, id: PgColumn, isDue: (hub: Hub) => SQL | undefined): Job["findDue"] {
  const ring = { id: sql<string>`${id}`, version: sql<number>`0` };
  return seldom(intervalMs, (hub) => hub.db.select(ring).from(id.table).where(isDue(hub)).limit(SWEEP_LIMIT));
}
