import { and, eq, or, type SQL, sql } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { Job } from "../store/jobs.ts";
import { needsWorker } from "../threads/lease.ts";
import { threads } from "../threads/tables.ts";
import { isOnLostHost } from "./heartbeat.ts";
import { hostQueue, isHereOrNowhere, placeMachine, replaceLostMachine } from "./placement.ts";
import { placements } from "./tables.ts";
import { TurnSlots } from "./turn-slots.ts";

/** Beyond the running turns: rings that are only being looked at, to be passed on or left. */
const LOOKING_SLOTS = 8;

function selectWaiting(hub: Hub, hostId: string, matching: SQL | undefined) {
  return hub.db
    .select({
      id: threads.id,
      version: threads.fence,
      projectId: threads.projectId,
      machineId: threads.machineId,
      computerId: threads.computerId,
      placedAt: placements.hostId,
      isLost: isOnLostHost(hub, hostId),
    })
    .from(threads)
    .leftJoin(placements, eq(placements.machineId, threads.machineId))
    .where(and(needsWorker(hub), matching));
}

/** The threads that this host could take, ordered by how many turns of their project would then be running. */
function findFairest(hub: Hub, hostId: string, limit: number) {
  const running = sql`(select jsonb_object_agg(project_id, turns) from (
    select project_id, count(*) as turns from threads
    where open_turn is not null and lease_until > ${hub.clock.now().toISOString()} group by 1) as running)`;
  const placeInLine = sql`row_number() over (
    partition by ${threads.projectId} order by ${threads.openTurn} is null, ${threads.activeAt}, ${threads.position})`;
  return selectWaiting(hub, hostId, or(isHereOrNowhere(hostId), isOnLostHost(hub, hostId)))
    .orderBy(sql`${placeInLine} + coalesce((${running} ->> ${threads.projectId}::text)::int, 0)`, threads.activeAt)
    .limit(limit);
}

/**
 * Runs each turn on the host that has its machine. A ring that finds the worker full is let go, and PostgreSQL is asked
 * who is next when a turn ends, so that a project's flood never stands in line before another project's thread.
 */
export function routeTurns(job: Job, hostId: string): Job[] {
  const slots = new TurnSlots(job.concurrency);
  const ownQueue = hostQueue(job.queue, hostId);
  let isBehind = false;
  let refills = Promise.resolve();

  async function findNext(hub: Hub) {
    const waiting = await findFairest(hub, hostId, slots.most + 1);
    const next = waiting.filter(({ projectId }, index) =>
      slots.free ? index < slots.free : slots.hasRoomFor(projectId),
    );
    isBehind = waiting.length > next.length;
    return next;
  }

  async function run(hub: Hub, threadId: string, shutdown: AbortSignal): Promise<void> {
    const [thread] = await selectWaiting(hub, hostId, eq(threads.id, threadId));
    if (!thread) return;
    const { projectId, machineId, placedAt, version } = thread;
    if (placedAt && placedAt !== hostId) {
      if (!thread.isLost) return hub.doorbell.remind(hostQueue(job.queue, placedAt), [{ id: threadId, version }]);
      await replaceLostMachine(hub, machineId, hostId);
      // On the shared queue, a worker of the lost host could swallow the ring.
      return hub.doorbell.ring(ownQueue, threadId);
    }
    if (!slots.hasRoomFor(projectId)) {
      isBehind = true;
      return;
    }
    {
      using _slot = slots.take(projectId);
      const needsPlace = !placedAt && !thread.computerId;
      if (needsPlace && !(await placeMachine(hub, machineId, hostId))) return hub.doorbell.ring(job.queue, threadId);
      await job.run(hub, threadId, shutdown);
    }
    if (shutdown.aborted) return;
    // One at a time, so that turns which end together cost few queries. The sweep makes up for one that fails.
    refills = refills
      .then(async () => {
        if (isBehind) for (const { id } of await findNext(hub)) hub.doorbell.ring(ownQueue, id);
      })
      .catch(() => {});
  }

  const concurrency = slots.most + LOOKING_SLOTS;
  return [
    { queue: job.queue, concurrency, run, findDue: async () => [] },
    { queue: ownQueue, concurrency, run, findDue: findNext },
  ];
}
