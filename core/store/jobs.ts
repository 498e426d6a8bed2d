import { setMaxListeners } from "node:events";
import { Worker } from "bullmq";
import { type SQL, sql } from "drizzle-orm";
import type { AnyPgColumn } from "drizzle-orm/pg-core";
import type { Redis } from "ioredis";
import { MINUTE_MS, SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { within } from "../within.ts";
import { QUEUE_PREFIX, type Ring } from "./doorbell.ts";
import { noteWork, startSweeps } from "./sweeps.ts";

const JOB_LOCK_MS = 20 * SECOND_MS;
/** The most rows that one sweep rings for, per queue. */
export const SWEEP_LIMIT = 500;

/** One kind of background work. */
export interface Job {
  queue: string;
  concurrency: number;
  /** Must be safe to run when there is nothing to do, and twice at once. `shutdown` asks it to hand over. */
  run(hub: Hub, id: string, shutdown: AbortSignal): Promise<void>;
  /** The work that PostgreSQL says is due and that nobody holds. */
  findDue(hub: Hub): Promise<Ring[]>;
}

/** A `findDue` that rings for the `id` of each row that meets a condition. */
export function dueRows(
  id: AnyPgColumn,
  isDue: (hub: Hub) => SQL | undefined,
  { version, orderBy }: { version?: AnyPgColumn; orderBy?: AnyPgColumn } = {},
): Job["findDue"] {
  const ring = { id: sql<string>`${id}`, version: sql`${version ?? sql`0`}`.mapWith(Number) };
  const order = orderBy ? [orderBy] : [];
  return (hub) =>
    hub.db
      .select(ring)
      .from(id.table)
      .where(isDue(hub))
      .orderBy(...order)
      .limit(SWEEP_LIMIT);
}

/** Starts working on `jobs`. The function returned hands running work over and stops. */
export function startJobs(hub: Hub, connection: Redis, jobs: Job[]): () => Promise<void> {
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const running = new Set<Promise<void>>();
  startSweeps(hub, jobs, shutdown.signal);
  const workers = jobs.map((job) => {
    const run = async ({ data: id }: { data: string }) => {
      if (shutdown.signal.aborted) return;
      const work = job
        .run(hub, id, shutdown.signal)
        .catch((err) => hub.log.error({ err, queue: job.queue, id }, "A job failed"));
      running.add(work);
      noteWork(hub);
      await work;
      noteWork(hub);
      running.delete(work);
    };
    return new Worker<string>(job.queue, run, {
      connection,
      prefix: QUEUE_PREFIX,
      concurrency: job.concurrency,
      lockDuration: JOB_LOCK_MS,
      stalledInterval: JOB_LOCK_MS,
      // How long to block on an empty queue. A ring ends the wait at once.
      drainDelay: MINUTE_MS / SECOND_MS,
      runRetryDelay: SECOND_MS,
    }).on("error", (err) => hub.log.debug({ err, queue: job.queue }, "A queue's worker reported an error"));
  });
  return async () => {
    shutdown.abort();
    await Promise.all(running);
    const closing = Promise.allSettled(workers.map((worker) => worker.close(connection.status !== "ready")));
    // All work has been handed over, so a Redis that has gone is not waited for.
    await within(SECOND_MS, closing);
  };
}
