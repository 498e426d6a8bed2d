import { and, between, eq, not, or, type SQL, sql } from "drizzle-orm";
import { noteDiskGone } from "../checkpoints/carry-over.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../clock.ts";
import { placements } from "../hosts/tables.ts";
import type { Hub } from "../hub.ts";
import { allowLongWait } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { machines } from "./tables.ts";

function isAbandoned(hub: Hub): SQL | undefined {
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_MACHINE_KEEP_DAYS * DAY_MS);
  // Of a range that is open at one end, a prepared statement expects a third of all rows, and so uses no index.
  return and(not(machines.isAwake), or(machines.isScratch, between(machines.usedAt, new Date(0), keptSince)));
}

const isOnNoOtherHost = (hostId: string): SQL =>
  sql`(select ${placements.hostId} <> ${hostId} from ${placements} where ${placements.machineId} = ${machines.id}) is not true`;

/** The row stays locked meanwhile, so a turn that wants the machine waits and then makes a new one. */
async function removeIfAbandoned(hub: Hub, id: string): Promise<void> {
  await hub.db.transaction(async (tx) => {
    await allowLongWait(tx);
    const claimed = await tx.delete(machines).where(and(eq(machines.id, id), isAbandoned(hub)));
    if (claimed.count === 0) return;
    await noteDiskGone(tx, id);
    await hub.machines.remove(id);
  });
}

export const REMOVAL_QUEUE = "machine-removal";

/** Another host's machines are left out before the limit, which those of a lost host could fill. */
export const removalJob = (hostId: string): Job => ({
  queue: REMOVAL_QUEUE,
  concurrency: 1,
  run: removeIfAbandoned,
  findDue: seldomRows(MINUTE_MS, machines.id, (hub) => and(isAbandoned(hub), isOnNoOtherHost(hostId))),
});
