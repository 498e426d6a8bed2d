import { and, inArray, lt } from "drizzle-orm";
import { deleteUnsentAttachments } from "../attachments/attachments.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { outbox } from "../outbox/tables.ts";
import type { Job } from "../store/jobs.ts";
import { seldom } from "../store/seldom.ts";
import { deliveries } from "../wakes/tables.ts";
import { forgetLostHosts } from "./forget-lost-hosts.ts";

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

/** `others` delete from tables that the core does not know. */
export function retentionJob(hostId: string, ...others: ((hub: Hub) => Promise<void>)[]): Job {
  return {
    queue: "retention",
    concurrency: 1,
    async run(hub, _id, shutdown) {
      await deleteFinished(hub, deliveries, shutdown);
      await deleteFinished(hub, outbox, shutdown);
      await forgetLostHosts(hub, hostId);
      for (const deleteOld of others) await deleteOld(hub);
      while (!shutdown.aborted && (await deleteUnsentAttachments(hub)) > 0);
    },
    findDue: seldom(10 * MINUTE_MS, async () => [{ id: "all", version: 0 }]),
  };
}
