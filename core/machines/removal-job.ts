import { and, eq, lte, not, or, type SQL } from "drizzle-orm";
import { noteDiskGone } from "../checkpoints/carry-over.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { allowLongWait } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { machines } from "./tables.ts";

function isAbandoned(hub: Hub): SQL | undefined {
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_MACHINE_KEEP_DAYS * DAY_MS);
  return and(not(machines.isAwake), or(machines.isScratch, lte(machines.usedAt, keptSince)));
}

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

export const removalJob: Job = {
  queue: "machine-removal",
  concurrency: 1,
  run: removeIfAbandoned,
  findDue: seldomRows(MINUTE_MS, machines.id, isAbandoned),
};
