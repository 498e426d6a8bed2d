import { and, eq, isNotNull, isNull, lte, or, type SQL, sql } from "drizzle-orm";
import { fromNow, SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { type Change, inChange } from "../store/change.ts";
import { messages, type Thread, threads } from "./tables.ts";
import { lockThread } from "./update-thread.ts";

export const TURNS_QUEUE = "turns";

/** The right to run a thread's turn. Each new holder gets a higher fence, which voids the one before. */
export type Lease = Pick<Thread, "id" | "fence">;

export class LeaseLost extends Error {
  constructor() {
    super("Another worker has taken this thread over");
  }
}

export const leaseMs = (hub: Hub): number => hub.config.ROUSE_LEASE_SECONDS * SECOND_MS;

export function needsWorker(hub: Hub): SQL | undefined {
  return and(
    sql`(${threads.isDue} or ${threads.openTurn} is not null)`,
    isNull(threads.queueReason),
    or(isNull(threads.leaseUntil), lte(threads.leaseUntil, hub.clock.now())),
  );
}

export async function takeLease({ hub, tx }: Change, threadId: string): Promise<Thread | undefined> {
  const [thread] = await tx
    .update(threads)
    .set({ fence: sql`${threads.fence} + 1`, leaseUntil: fromNow(hub.clock, leaseMs(hub)) })
    .where(and(eq(threads.id, threadId), needsWorker(hub)))
    .returning();
  return thread;
}

const isHeld = (lease: Lease): SQL | undefined =>
  and(eq(threads.id, lease.id), eq(threads.fence, lease.fence), isNotNull(threads.leaseUntil));

/** What a turn may have missed since it last looked. Nothing comes back if the lease has been lost. */
export async function renewLease(
  hub: Hub,
  lease: Lease,
): Promise<{ isStopping: boolean; interruptIds: string[] } | undefined> {
  const leaseUntil = fromNow(hub.clock, leaseMs(hub));
  const interruptIds = sql<string[]>`to_json(array(
    select id from ${messages} where thread_id = ${lease.id} and state = 'unread' and mode = 'interrupt'))`;
  const [missed] = await hub.db
    .update(threads)
    .set({ leaseUntil })
    .where(isHeld(lease))
    .returning({ isStopping: threads.isStopping, interruptIds });
  return missed;
}

/** Lets another worker carry on with the open turn at once. */
export async function releaseLease(hub: Hub, lease: Lease): Promise<void> {
  await hub.db.update(threads).set({ leaseUntil: null }).where(isHeld(lease));
  hub.doorbell.ring(TURNS_QUEUE, lease.id);
}

/** Runs `work` on the locked thread, unless the lease has been lost. */
export function underLease<Result>(
  hub: Hub,
  lease: Lease,
  work: (change: Change, thread: Thread) => Promise<Result>,
): Promise<Result> {
  return inChange(hub, async (change) => {
    const thread = await lockThread(change.tx, lease.id);
    if (thread.fence !== lease.fence) throw new LeaseLost();
    return work(change, thread);
  });
}

/** Lets a project's threads that were queued for `reason` try again. */
export async function releaseQueuedThreads(change: Change, projectId: string, reason: string): Promise<void> {
  const released = await change.tx
    .update(threads)
    .set({ queueReason: null })
    .where(and(eq(threads.projectId, projectId), eq(threads.queueReason, reason)))
    .returning({ id: threads.id });
  for (const { id } of released) change.afterCommit(() => change.hub.doorbell.ring(TURNS_QUEUE, id));
}
