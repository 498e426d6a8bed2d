import { and, eq, gt, lte, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { openBody, sealBody } from "../secrets/sealed-bodies.ts";
import type { Job } from "../store/jobs.ts";
import { type LaneResult, laneJob } from "../store/lanes.ts";
import { type FrontEnd, requireFrontEnd } from "./front-end.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { type Delivery, deliveries } from "./tables.ts";
import type { WakeOutcome } from "./wake-event.ts";

/** As long as Slack keeps retrying the mention that a parked reply may belong to. */
const PARKED_MS = DAY_MS;

const MAX_BURST = 250;

const opened = (hub: Hub, delivery: Delivery): Delivery => ({ ...delivery, body: openBody(hub.cipher, delivery.body) });

function toResult(hub: Hub, delivery: Delivery, { decision, reason, parkedUntil, thread }: WakeOutcome): LaneResult {
  hub.log.info({ deliveryId: delivery.id, threadId: thread?.id, decision, reason }, "A delivery was handled");
  const body = sealBody(hub.cipher, delivery.body);
  const usually = fromNow(hub.clock, PARKED_MS);
  return decision === "park"
    ? {
        state: "parked",
        decision,
        reason,
        body,
        availableAt: parkedUntil && parkedUntil > usually ? parkedUntil : usually,
      }
    : { state: "done", decision, reason, body, threadId: thread?.id, projectId: thread?.projectId };
}

async function storeResults(hub: Hub, results: (LaneResult & { id: number })[]): Promise<void> {
  if (results.length === 0) return;
  await hub.db.$client`
    update deliveries
    set state = result.state, decision = result.decision, reason = result.reason, body = result.body,
      thread_id = coalesce(result."threadId", thread_id), project_id = coalesce(result."projectId", project_id),
      available_at = coalesce(result."availableAt", available_at)
    from json_to_recordset(${JSON.stringify(results)}) as result (id bigint, state text, decision text, reason text,
      body text, "threadId" uuid, "projectId" uuid, "availableAt" timestamptz)
    where deliveries.id = result.id and deliveries.id = any(${`{${results.map(({ id }) => id)}}`})`;
}

/** Handles `first` along with the replies behind it, if there are any. Its claim holds the whole lane. */
async function handleBurst(hub: Hub, { handleReplies }: FrontEnd, first: Delivery): Promise<WakeOutcome | undefined> {
  if (!handleReplies) return undefined;
  const isBehind = and(
    eq(deliveries.lane, first.lane),
    sql`${deliveries.state} = 'pending'`,
    gt(deliveries.id, first.id),
  );
  const behind = await hub.db.select().from(deliveries).where(isBehind).orderBy(deliveries.id).limit(MAX_BURST);
  if (behind.length === 0) return undefined;
  const handleAll = async () => handleReplies([first, ...behind].map((delivery) => opened(hub, delivery)));
  // If one of them is at fault, going one by one finds out which.
  const [outcome, ...others] = await handleAll().catch(() => []);
  const results = behind.flatMap((delivery, index) =>
    others[index] ? [{ id: delivery.id, ...toResult(hub, delivery, others[index]) }] : [],
  );
  await storeResults(hub, results);
  return outcome;
}

/** However an attempt ends, it leaves the body encrypted. */
async function attempt(hub: Hub, delivery: Delivery): Promise<LaneResult> {
  try {
    const frontEnd = requireFrontEnd(hub, delivery.platform);
    const outcome = (await handleBurst(hub, frontEnd, delivery)) ?? (await frontEnd.handle(opened(hub, delivery)));
    return toResult(hub, delivery, outcome);
  } catch (error) {
    const body = sealBody(hub.cipher, delivery.body);
    if (body !== delivery.body) await hub.db.update(deliveries).set({ body }).where(eq(deliveries.id, delivery.id));
    throw error;
  }
}

const routing = laneJob(DELIVERIES_QUEUE, deliveries, attempt);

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
