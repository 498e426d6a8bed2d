import { addAbortListener } from "node:events";
import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Ring } from "./doorbell.ts";
import type { Job } from "./jobs.ts";

const SWEEP_INTERVAL_MS = SECOND_MS;
/** A worker with nothing to do sweeps this much less often. With the lease, it bounds how soon a dead one is replaced. */
const ROUNDS_PER_RESTING_SWEEP = 4;
const REST_AFTER_MS = 15 * SECOND_MS;

const lastWorkedAt = new WeakMap<Hub, number>();

/** Work leaves retries and short waits behind, which only a sweep finds. */
export function noteWork(hub: Hub): void {
  lastWorkedAt.set(hub, performance.now());
}

/** Rings for whatever PostgreSQL says is due, until `shutdown`. */
export function startSweeps(hub: Hub, jobs: Job[], shutdown: AbortSignal): void {
  const sweeping = new Set<Job>();
  const lastReminded = new Map<Job, Ring | undefined>();
  let round = 0;

  async function sweep(job: Job): Promise<void> {
    sweeping.add(job);
    try {
      const due = await job.findDue(hub);
      const [[first], before] = [due, lastReminded.get(job)];
      lastReminded.set(job, first);
      if (first) {
        noteWork(hub);
        await hub.doorbell.remind(job.queue, due);
        // A worker that is frozen or cut off can swallow the wake-up, and a reminder that still waits sends no other.
        if (first.id === before?.id && first.version === before.version) hub.doorbell.ring(job.queue, first.id);
      }
    } catch (err) {
      if (!shutdown.aborted) hub.log.warn({ err, queue: job.queue }, "A sweep failed");
    }
    sweeping.delete(job);
  }

  function sweepAll(): void {
    const isResting = performance.now() - (lastWorkedAt.get(hub) ?? 0) > REST_AFTER_MS;
    if (round++ % ROUNDS_PER_RESTING_SWEEP !== 0 && isResting) return;
    for (const job of jobs) if (!sweeping.has(job)) void sweep(job);
  }

  noteWork(hub);
  sweepAll();
  const timer = setInterval(sweepAll, SWEEP_INTERVAL_MS);
  addAbortListener(shutdown, () => clearInterval(timer));
}
