import { randomUUID } from "node:crypto";
import { addAbortListener } from "node:events";
import { and, eq, lte, sql } from "drizzle-orm";
import { fromNow, SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { imageBuilds } from "../images/tables.ts";
import { machines } from "../machines/tables.ts";
import type { snapshotBuilds } from "../snapshots/tables.ts";
import { type Change, inChange } from "../store/change.ts";
import { dueRows, type Job } from "../store/jobs.ts";

const CONCURRENT_BUILDS = 2;
const CLAIM_MS = 30 * SECOND_MS;
const RENEW_EVERY_MS = SECOND_MS;
const MAX_LOG_CHARACTERS = 200_000;

type BuildTable = typeof snapshotBuilds | typeof imageBuilds;

/** One attempt at a build. */
export interface BuildRun {
  hub: Hub;
  /** For the attempt's scratch machine, which is removed afterwards. */
  machineId: string;
  /** The build has passed to another worker, or this one is stopping. */
  handedOver: AbortSignal;
  /** Takes masked text. */
  log(text: string): void;
}

/** How a build ended. `record` runs in the change that says so, and only if the build is still this worker's. */
export interface BuildEnding {
  error?: string;
  record?(change: Change): Promise<void>;
}

/** The job that works a table of builds off. One that is cut off starts again from nothing, on any worker. */
export function buildJob<Table extends BuildTable>(
  queue: string,
  rows: Table,
  work: (run: BuildRun, build: Table["$inferSelect"]) => Promise<BuildEnding>,
): Job {
  const table: BuildTable = rows;

  async function run(hub: Hub, id: string, shutdown: AbortSignal): Promise<void> {
    const claim = () => ({ availableAt: fromNow(hub.clock, CLAIM_MS) });
    const [build] = await hub.db
      .update(table)
      .set({ status: "building", fence: sql`${table.fence} + 1`, log: "", error: null, ...claim() })
      .where(and(eq(table.id, id), lte(table.availableAt, hub.clock.now())))
      .returning();
    if (!build) return;

    const isMine = and(eq(table.id, id), eq(table.fence, build.fence), eq(table.status, "building"));
    const lost = new AbortController();
    const machineId = randomUUID();
    let log = "";
    let storedLog = "";
    async function renew(): Promise<void> {
      const news = log === storedLog ? {} : { log };
      storedLog = log;
      const renewed = await hub.db
        .update(table)
        .set({ ...news, ...claim() })
        .where(isMine);
      if (renewed.count === 0) lost.abort();
      await hub.db.update(machines).set({ usedAt: hub.clock.now() }).where(eq(machines.id, machineId));
    }

    await using cleanUp = new AsyncDisposableStack();
    cleanUp.defer(async () => {
      await hub.machines.remove(machineId);
      await hub.db.delete(machines).where(eq(machines.id, machineId));
    });
    cleanUp.use(setInterval(() => renew().catch(() => {}), RENEW_EVERY_MS));
    const handedOver = AbortSignal.any([shutdown, lost.signal]);
    // Whatever the build is waiting for in its machine ends with it.
    cleanUp.use(addAbortListener(handedOver, () => void hub.machines.sleep(machineId).catch(() => {})));
    const append = (text: string) => {
      log = (log + text).slice(-MAX_LOG_CHARACTERS).toWellFormed();
    };
    const { error, record } = await work({ hub, machineId, handedOver, log: append }, build as Table["$inferSelect"]);

    if (handedOver.aborted) {
      await hub.db.update(table).set({ status: "queued", availableAt: hub.clock.now() }).where(isMine);
      return;
    }
    await inChange(hub, async (change) => {
      const ended = await change.tx
        .update(table)
        .set({ status: error ? "failed" : "ready", error, log, availableAt: null, finishedAt: hub.clock.now() })
        .where(isMine);
      if (ended.count > 0) await record?.(change);
    });
  }

  return {
    queue,
    concurrency: CONCURRENT_BUILDS,
    run,
    findDue: dueRows(table.id, (hub) => lte(table.availableAt, hub.clock.now()), { version: table.fence }),
  };
}
