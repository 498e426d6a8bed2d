import { and, lte, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import type { Job } from "../store/jobs.ts";
import { laneJob } from "../store/lanes.ts";
import { requireFrontEnd } from "./front-end.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { deliveries } from "./tables.ts";

/** As long as Slack keeps retrying the mention that a parked reply may belong to. */
const PARKED_MS = DAY_MS;

const routing = laneJob(DELIVERIES_QUEUE, deliveries, async (hub, delivery) => {
  const { decision, reason, thread } = await requireFrontEnd(hub, delivery.platform).handle(delivery);
  hub.log.info({ deliveryId: delivery.id, threadId: thread?.id, decision, reason }, "A delivery was handled");
  if (decision === "park") return { state: "parked", decision, reason, availableAt: fromNow(hub.clock, PARKED_MS) };
  return { state: "done", decision, reason, threadId: thread?.id };
});

export const deliveriesJob: Job = {
  ...routing,
  async findDue(hub) {
    await hub.db
      .update(deliveries)
      .set({ state: "done", decision: "ignore" })
      .where(and(sql`${deliveries.state} = 'parked'`, lte(deliveries.availableAt, hub.clock.now())));
    return routing.findDue(hub);
  },
};
