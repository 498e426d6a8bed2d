import { and, eq, inArray, lt, ne, notExists, notInArray } from "drizzle-orm";
import { deleteUnsentAttachments } from "../attachments/attachments.ts";
import { checkpoints } from "../checkpoints/tables.ts";
import { DAY_MS, fromNow, HOUR_MS, MINUTE_MS } from "../clock.ts";
import { hosts, placements } from "../hosts/tables.ts";
import type { Hub } from "../hub.ts";
import { machines } from "../machines/tables.ts";
import { outbox } from "../outbox/tables.ts";
import type { Job } from "../store/jobs.ts";
import { seldom } from "../store/seldom.ts";
import { threads } from "../threads/tables.ts";
import { deliveries } from "../wakes/tables.ts";

const BATCH_ROWS = 5000;

/** Ids rise with time, so the oldest rows are found without an index on their age. */
async function deleteFinished(
  hub: Hub,
  table: typeof deliveries | typeof outbox,
  shutdown: AbortSignal,
): Promise<void> {
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_DELIVERY_KEEP_DAYS * DAY_MS);
  const oldest = hub.db.select({ id: table.id }).from(table).orderBy(table.id).limit(BATCH_ROWS);
  const isOver = and(
    inArray(table.id, oldest),
    inArray(table.state, ["done", "failed"]),
    lt(table.createdAt, keptSince),
  );
  while (!shutdown.aborted && (await hub.db.delete(table).where(isOver)).count > 0);
}

/** A host that has been gone for longer than its machines would have been kept. Their checkpoints stay. */
async function forgetLostHosts(hub: Hub, hostId: string): Promise<void> {
  // After a long stop of the whole hub, the others get a while to come back.
  const isSteady = and(eq(hosts.id, hostId), lt(hosts.steadySince, fromNow(hub.clock, -HOUR_MS)));
  if ((await hub.db.$count(hosts, isSteady)) === 0) return;
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_MACHINE_KEEP_DAYS * DAY_MS);
  const isGone = and(ne(hosts.id, hostId), lt(hosts.seenAt, keptSince));
  await hub.db.transaction(async (tx) => {
    await tx.delete(hosts).where(isGone);
    const isOnForgottenHost = notInArray(placements.hostId, tx.select({ id: hosts.id }).from(hosts));
    const theirMachines = tx.select({ id: placements.machineId }).from(placements).where(isOnForgottenHost);
    await tx.delete(machines).where(inArray(machines.id, theirMachines));
    await tx.delete(placements).where(isOnForgottenHost);
  });
}

/** Left by a worker that saved once more after its host had been given up. */
async function deleteOrphanedCheckpoints(hub: Hub): Promise<void> {
  const users = hub.db.select().from(threads).where(eq(threads.machineId, checkpoints.machineId));
  for (const { objectKey } of await hub.db.delete(checkpoints).where(notExists(users)).returning()) {
    if (objectKey) await hub.objects.remove(objectKey);
  }
}

export function retentionJob(hostId: string): Job {
  return {
    queue: "retention",
    concurrency: 1,
    async run(hub, _id, shutdown) {
      await deleteFinished(hub, deliveries, shutdown);
      await deleteFinished(hub, outbox, shutdown);
      await forgetLostHosts(hub, hostId);
      await deleteOrphanedCheckpoints(hub);
      while (!shutdown.aborted && (await deleteUnsentAttachments(hub)) > 0);
    },
    findDue: seldom(10 * MINUTE_MS, async () => [{ id: "all", version: 0 }]),
  };
}
