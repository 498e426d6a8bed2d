import { and, eq, getTableColumns, lte, min, sql } from "drizzle-orm";
import { fromNow, MINUTE_MS, SECOND_MS } from "../clock.ts";
import { describeError, Refusal, RetryLater } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { outbox } from "../outbox/tables.ts";
import { storable } from "../secrets/storable.ts";
import { leaseMs } from "../threads/lease.ts";
import type { deliveries } from "../wakes/tables.ts";
import { builtOnce } from "./built-once.ts";
import { firstOfEach } from "./first-of-each.ts";
import { type Job, SWEEP_LIMIT } from "./jobs.ts";
import { retryDelayMs } from "./retry-delay.ts";

const BACKOFF = { firstMs: 250, longestMs: 5 * MINUTE_MS };
/** About a day of trying. */
const MAX_ATTEMPTS = 300;
const CONCURRENT_LANES = 32;
/** A busy lane then goes to the back of the line, so that a flood in some cannot starve the others. */
const STAY_IN_LANE_MS = SECOND_MS;

type LaneTable = typeof deliveries | typeof outbox;
export type LaneResult = Partial<
  Pick<
    typeof deliveries.$inferInsert,
    "state" | "reason" | "availableAt" | "decision" | "threadId" | "projectId" | "body"
  >
>;

export const isLastAttempt = (attempts: number, error: unknown): boolean =>
  error instanceof Refusal || (attempts >= MAX_ATTEMPTS && !(error instanceof RetryLater));

function afterFailure(hub: Hub, attempts: number, error: unknown): LaneResult {
  const reason = describeError(error);
  if (isLastAttempt(attempts, error)) return { reason, state: "failed" };
  return { reason, availableAt: fromNow(hub.clock, retryDelayMs(BACKOFF, attempts, error)) };
}

/**
 * The job that works a table's rows off in order within each lane. A claim moves the first row's `availableAt` on,
 * which holds the whole lane until the row is done, or until its worker stops renewing the claim. `isHeld` says
 * whether it is certain that no other worker has taken the row over.
 */
export function laneJob<Table extends LaneTable>(
  queue: string,
  rows: Table,
  work: (hub: Hub, row: Table["$inferSelect"], isHeld: () => Promise<boolean>) => Promise<LaneResult>,
): Job {
  const table: LaneTable = rows;
  const isPending = sql`${table.state} = 'pending'`;

  const claimFirst = builtOnce(getTableColumns(table), (db, fields) => {
    const first = db
      .select({ id: min(table.id) })
      .from(table)
      .where(and(eq(table.lane, sql.placeholder("lane")), isPending));
    return db
      .update(table)
      .set({ attempts: sql`${table.attempts} + 1`, availableAt: sql`${sql.placeholder("until")}` })
      .where(and(eq(table.id, first), isPending, lte(table.availableAt, sql.placeholder("now"))))
      .returning(fields);
  });

  async function workOnFirst(hub: Hub, lane: string): Promise<boolean> {
    const [now, until] = [0, leaseMs(hub)].map((offsetMs) => fromNow(hub.clock, offsetMs).toISOString());
    const [row] = await claimFirst(hub.db, { lane, now, until });
    if (!row) return false;

    const isStillMine = and(eq(table.id, row.id), eq(table.attempts, row.attempts), isPending);
    const update = (values: LaneResult) => hub.db.update(table).set(values).where(isStillMine);
    let heldUntil = row.availableAt;
    async function renew(): Promise<boolean> {
      const availableAt = fromNow(hub.clock, leaseMs(hub));
      const isRenewed = await update({ availableAt }).then(
        ({ count }) => count > 0,
        () => false,
      );
      if (isRenewed) heldUntil = availableAt;
      return isRenewed;
    }
    const isHeld = async () => hub.clock.now() < heldUntil || renew();
    const renewal = setInterval(renew, leaseMs(hub) / 3);
    const result = await work(hub, row as Table["$inferSelect"], isHeld).catch((err) => {
      hub.log.warn({ err, queue, id: row.id, attempts: row.attempts }, "An attempt failed");
      return afterFailure(hub, row.attempts, err);
    });
    clearInterval(renewal);
    // A body is encrypted by now, and a chance match would ruin it.
    const { body, ...outcome } = result;
    await update({ ...storable(hub.masker, outcome), body });
    return true;
  }

  return {
    queue,
    concurrency: CONCURRENT_LANES,
    async run(hub, lane, shutdown) {
      const leaveAt = performance.now() + STAY_IN_LANE_MS;
      while (!shutdown.aborted && (await workOnFirst(hub, lane)))
        if (performance.now() > leaveAt) return hub.doorbell.ring(queue, lane);
    },
    findDue(hub) {
      return hub.db
        .select({ id: sql<string>`lane`, version: sql<number>`attempts` })
        .from(sql`${firstOfEach(table.lane, table.id, isPending)} as firsts`)
        .where(sql`available_at <= ${hub.clock.now().toISOString()}`)
        .limit(SWEEP_LIMIT);
    },
  };
}
