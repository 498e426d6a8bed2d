import { setTimeout as delay } from "node:timers/promises";
import { and, desc, eq, lte, not, type SQL, sql } from "drizzle-orm";
import { saveBeforeSleep } from "../checkpoints/save-before-sleep.ts";
import { fromNow, MINUTE_MS, SECOND_MS } from "../clock.ts";
import { repeat } from "../hosts/repeat.ts";
import type { Hub } from "../hub.ts";
import { allowLongWait } from "../store/database.ts";
import { type Job, SWEEP_LIMIT } from "../store/jobs.ts";
import { hasWork } from "./has-work.ts";
import { machines } from "./tables.ts";

/** A service manager kills a hub that takes 30 s to stop. */
const SAVING_AT_EXIT_MS = 5 * SECOND_MS;

function isIdleFor(hub: Hub, idleMs: number): SQL | undefined {
  return and(sql`${machines.isAwake}`, lte(machines.usedAt, fromNow(hub.clock, -idleMs)), not(hasWork(hub.db)));
}

function findIdle(hub: Hub, idleMs: number): Promise<{ id: string }[]> {
  const idle = hub.db.select({ id: machines.id }).from(machines).where(isIdleFor(hub, idleMs));
  // Newest first: the oldest may be a lost host's, which nobody puts to sleep.
  return idle.orderBy(desc(machines.usedAt)).limit(SWEEP_LIMIT);
}

/** The row stays locked while it stops, so a turn that wants the machine waits and then wakes it. */
async function sleepIfIdle(hub: Hub, id: string, idleMs: number, outOfTime?: Promise<void>): Promise<void> {
  const isIdle = and(eq(machines.id, id), isIdleFor(hub, idleMs));
  if ((await hub.db.$count(machines, isIdle)) === 0) return;
  await Promise.race([saveBeforeSleep(hub, id), ...(outOfTime ? [outOfTime] : [])]);
  await hub.db.transaction(async (tx) => {
    await allowLongWait(tx);
    const claimed = await tx.update(machines).set({ isAwake: false }).where(isIdle);
    if (claimed.count > 0) await hub.machines.sleep(id);
  });
}

const usualIdleMs = (hub: Hub): number => hub.config.ROUSE_MACHINE_IDLE_SECONDS * SECOND_MS;

/** For work that may go on when no turn is open. */
export function keepInUse(hub: Hub, id: string): Disposable {
  return repeat(hub, Math.min(usualIdleMs(hub) / 3, MINUTE_MS), "A machine was not kept awake", () =>
    hub.db.update(machines).set({ usedAt: hub.clock.now() }).where(eq(machines.id, id)).execute(),
  );
}

export const sleepJob: Job = {
  queue: "machine-sleep",
  concurrency: 4,
  run: (hub, id) => sleepIfIdle(hub, id, usualIdleMs(hub)),
  findDue: async (hub) => (await findIdle(hub, usualIdleMs(hub))).map(({ id }) => ({ id, version: 0 })),
};

/** For a hub that is going away, with no other to do it later. Machines in the middle of a turn keep running. */
export async function sleepIdleMachines(hub: Hub): Promise<void> {
  const idle = await findIdle(hub, 0);
  const outOfTime = delay(SAVING_AT_EXIT_MS, undefined, { ref: false });
  await Promise.all(idle.map(({ id }) => sleepIfIdle(hub, id, 0, outOfTime)));
}

/** Ends the processes of machines that this database does not know, as after a restore. Their disks are kept. */
export async function sleepStrayMachines(hub: Hub): Promise<void> {
  const present = await hub.machines.list();
  const known = await hub.db.select({ id: machines.id }).from(machines);
  for (const id of new Set(present).difference(new Set(known.map((machine) => machine.id))))
    await hub.machines.sleep(id);
}
