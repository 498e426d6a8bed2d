import type { SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Hub } from "../hub.ts";
import { dueRows, type Job } from "./jobs.ts";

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
  return seldom(intervalMs, dueRows(id, isDue));
}
