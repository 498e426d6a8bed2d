import { and, eq, gt, lte, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Masker } from "../secrets/masker.ts";
import { only } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { type LaneResult, laneJob } from "../store/lanes.ts";
import { threads } from "../threads/tables.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { type FrontEnd, requireFrontEnd } from "./front-end.ts";
import { DELIVERIES_QUEUE } from "./intake.ts";
import { conversations, type Delivery, deliveries } from "./tables.ts";
import type { WakeOutcome } from "./wake-event.ts";

/** As long as Slack keeps retrying the mention that a parked reply may belong to. */
const PARKED_MS = DAY_MS;

const MAX_BURST = 250;

async function findLaneMasker(hub: Hub, lane: string): Promise<Masker> {
  const { projectId, ownerId, machineId } = threads;
  const [thread] = await hub.db
    .select({ projectId, ownerId, machineId })
    .from(conversations)
    .innerJoin(threads, eq(threads.id, conversations.threadId))
    .where(eq(conversations.key, lane));
  return thread ? threadMasker(hub, hub.db, thread) : hub.masker;
}

/** By thread or lane, the maskers that a burst has looked up so far. */
type Maskers = Map<string, Masker>;

/** Knows the secrets of the outcome's thread, or else of the thread that the lane talks to. */
async function findMasker(hub: Hub, lane: string, { thread, masker }: WakeOutcome, known: Maskers): Promise<Masker> {
  const key = thread?.id ?? lane;
  const found =
    masker ?? known.get(key) ?? (await (thread ? threadMasker(hub, hub.db, thread) : findLaneMasker(hub, lane)));
  known.set(key, found);
  return found;
}

async function toResult(
  hub: Hub,
  delivery: Delivery,
  outcome: WakeOutcome,
  maskers: Maskers = new Map(),
): Promise<LaneResult> {
  const { decision, reason, thread } = outcome;
  hub.log.info({ deliveryId: delivery.id, threadId: thread?.id, decision, reason }, "A delivery was handled");
  if (decision === "park") return { state: "parked", decision, reason, availableAt: fromNow(hub.clock, PARKED_MS) };
  const masker = await findMasker(hub, delivery.lane, outcome, maskers);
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
  const maskers: Maskers = new Map();
  const settled: { id: number; result: LaneResult }[] = [];
  for (const [index, other] of others.entries()) {
    const delivery = behind[index];
    if (delivery) settled.push({ id: delivery.id, result: await toResult(hub, delivery, other, maskers) });
  }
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
