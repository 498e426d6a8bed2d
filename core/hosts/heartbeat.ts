import { hostname } from "node:os";
import { type SQL, sql } from "drizzle-orm";
import { fromNow, SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { only } from "../store/database.ts";
import { noteWork } from "../store/sweeps.ts";
import { repeat } from "./repeat.ts";
import { hosts, placements } from "./tables.ts";

const BEATS_PER_LIFETIME = 5;

export const hostLifetimeMs = (hub: Hub): number => hub.config.ROUSE_HOST_LOST_SECONDS * SECOND_MS;
const ago = (hub: Hub, ms: number): string => fromNow(hub.clock, -ms).toISOString();

/** Reports that a host is alive, and says whether another has been silent for so long that it is about to be lost. */
async function beat(hub: Hub, id: string): Promise<boolean> {
  const now = hub.clock.now();
  const lateSince = ago(hub, hostLifetimeMs(hub) / 2);
  const hadGap = sql`${hosts.seenAt} < ${lateSince}`;
  const steadySince = sql`case when ${hadGap} then excluded.steady_since else ${hosts.steadySince} end`;
  const isAnotherLate = sql<boolean>`exists (select from ${hosts} as other
    where other.id <> ${id} and other.seen_at between ${ago(hub, hostLifetimeMs(hub))} and ${lateSince})`;
  const rows = await hub.db
    .insert(hosts)
    .values({ id, name: hostname(), seenAt: now, steadySince: now })
    .onConflictDoUpdate({ target: hosts.id, set: { name: hostname(), seenAt: now, steadySince } })
    .returning({ isAnotherLate });
  return only(rows).isAnotherLate;
}

export async function startHeartbeat(hub: Hub, hostId: string): Promise<Disposable> {
  async function report(): Promise<void> {
    // Only a sweep finds a lost host's turns, and a resting worker's next one might be seconds away.
    if (await beat(hub, hostId)) noteWork(hub);
  }
  await report();
  return repeat(hub, hostLifetimeMs(hub) / BEATS_PER_LIFETIME, "This host could not report that it is alive", report);
}

/**
 * Whether a placement is on another host that has fallen silent, or is forgotten. Only a host that reached the database all that while
 * may say so: after an outage of the database, every host looks silent.
 */
export function isOnLostHost(hub: Hub, judgeId: string): SQL<boolean> {
  const since = ago(hub, hostLifetimeMs(hub));
  const mayJudge = sql`exists (select from ${hosts} where ${hosts.id} = ${judgeId}
    and ${hosts.steadySince} <= ${since} and ${hosts.seenAt} >= ${ago(hub, hostLifetimeMs(hub) / 2)})`;
  return sql`(${placements.hostId} <> ${judgeId} and not exists (select from ${hosts}
    where ${hosts.id} = ${placements.hostId} and (${hosts.seenAt} >= ${since} or not ${mayJudge})))`;
}
