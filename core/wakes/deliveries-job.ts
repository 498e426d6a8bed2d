import { and, eq, gt, lte, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { only } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { type LaneResult, laneJob } from "../store/lanes.ts";
import { type FrontEnd, requireFrontEnd } from "./front-end.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { type Delivery, deliveries } from "./tables.ts";
import type { WakeOutcome } from "./wake-event.ts";

/** As long as Slack keeps retrying the mention that a parked reply may belong to. */
const PARKED_MS = DAY_MS;

const MAX_BURST = 250;

function toResult(
  hub: Hub,
  delivery: Delivery,
  { decision, reason, thread, masker = hub.masker }: WakeOutcome,
): LaneResult {
  hub.log.info({ deliveryId: delivery.id, threadId: thread?.id, decision, reason }, "A delivery was handled");
  if (decision === "park") return { state: "parked", decision, reason, availableAt: fromNow(hub.clock, PARKED_MS) };
  const body = masker === hub.masker ? delivery.body : masker.mask(delivery.body);
  return { state: "done", decision, reason, threadId: thread?.id, ...(body !== delivery.body && { body }) };
}

/** Handles `first` along with the replies behind it, if there are any. Its claim holds the whole lane. */
async function handleBurst(hub: Hub, frontEnd: FrontEnd, first: Delivery): Promise<WakeOutcome | undefined> {
  if (!frontEnd.handleReplies) return undefined;
  const isBehind = and(
    eq(deliveries.lane, first.lane),
    sql`${deliveries.state} = 'pending'`,
    gt(deliveries.id, first.id),
  );
  const behind = await hub.db.select().from(deliveries).where(isBehind).orderBy(deliveries.id).limit(MAX_BURST);
  if (behind.length === 0) return undefined;
  // If one of them is at fault, going one by one finds out which.
  const [outcome, ...others] = await frontEnd.handleReplies([first, ...behind]).catch(() => []);
  const settled = others.flatMap((other, index) =>
    behind[index] ? [{ id: behind[index].id, result: toResult(hub, behind[index], other) }] : [],
  );
  for (const alike of Map.groupBy(settled, ({ result }) => JSON.stringify(result)).values()) {
    const ids = `{${alike.map(({ id }) => id)}}`;
    await hub.db.update(deliveries).set(only(alike).result).where(sql`${deliveries.id} = any(${ids})`);
  }
  return outcome;
}

const routing = laneJob(DELIVERIES_QUEUE, deliveries, async (hub, delivery) => {
  const frontEnd = requireFrontEnd(hub, delivery.platform);
  return toResult(hub, delivery, (await handleBurst(hub, frontEnd, delivery)) ?? (await frontEnd.handle(delivery)));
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
