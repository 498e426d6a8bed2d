import { and, eq, type SQL, sql } from "drizzle-orm";
import { fromNow, HOUR_MS, SECOND_MS } from "../clock.ts";
import { pullRequests } from "../git/tables.ts";
import type { Hub } from "../hub.ts";
import { isOpenIn } from "./records.ts";

export const LOOKS_QUEUE = "pull-request-looks";
/** The sweep finds anything later than this soon enough. */
const PUNCTUAL_MS = 5 * SECOND_MS;
/** A recheck takes about two calls, so pushes to one branch use 2,000 of an installation's 5,000 calls an hour. */
const RECHECK_GAP_MS = HOUR_MS / 1000;
/** This few pull requests are rechecked after every push. */
const UNPACED_PULLS = 10;
const MAX_CAUSES = 500;

export function ringForLook(hub: Hub, key: string, at: Date | null): void {
  const delayMs = at ? at.getTime() - hub.clock.now().getTime() : Number.POSITIVE_INFINITY;
  // A timer may fire a moment before the clock says so.
  if (delayMs <= PUNCTUAL_MS) setTimeout(() => hub.doorbell.ring(LOOKS_QUEUE, key), Math.max(0, delayMs + 2)).unref();
}

export const earliest = (...times: (Date | null | undefined)[]): Date | null =>
  times.reduce<Date | null>((first, time) => (time && (!first || time < first) ? time : first), null);

const withCause = (deliveryId: number | undefined) =>
  deliveryId === undefined ? undefined : sql`(${deliveryId}::bigint || ${pullRequests.causes})[:${MAX_CAUSES}]`;

/** Has the matching pull requests looked at, and says how many there are. */
export async function scheduleLooks(
  hub: Hub,
  which: SQL | undefined,
  delayMs = 0,
  deliveryId?: number,
): Promise<number> {
  const at = fromNow(hub.clock, delayMs);
  const due = await hub.db
    .update(pullRequests)
    .set({ lookAt: sql`least(${pullRequests.lookAt}, ${at.toISOString()})`, causes: withCause(deliveryId) })
    .where(which)
    .returning({ key: pullRequests.key });
  for (const { key } of due) ringForLook(hub, key, at);
  return due.length;
}

/** After a push to a branch: has those that are to be merged into it checked for conflicts, less often the more there are. */
export async function scheduleRechecks(
  hub: Hub,
  repository: string,
  base: string,
  deliveryId: number,
): Promise<number> {
  const which = and(isOpenIn(repository), eq(pullRequests.base, base));
  const gapMs = Math.max(0, (await hub.db.$count(pullRequests, which)) - UNPACED_PULLS) * RECHECK_GAP_MS;
  const paced = sql`${pullRequests.baseRecheckedAt} + ${gapMs} * interval '1 millisecond'`;
  const at = sql`least(${pullRequests.recheckAt}, greatest(${hub.clock.now().toISOString()}, ${paced}))`;
  const due = await hub.db
    .update(pullRequests)
    .set({ recheckAt: at, baseRecheckedAt: at, causes: withCause(deliveryId) })
    .where(which)
    .returning({ key: pullRequests.key, at: pullRequests.recheckAt });
  for (const { key, at } of due) ringForLook(hub, key, at);
  return due.length;
}
