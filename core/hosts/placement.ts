import { randomUUID } from "node:crypto";
import { and, eq, isNull, or, type SQL, sql } from "drizzle-orm";
import { carryCheckpointsOver } from "../checkpoints/carry-over.ts";
import type { Hub } from "../hub.ts";
import { machines } from "../machines/tables.ts";
import { threads } from "../threads/tables.ts";
import { isOnLostHost } from "./heartbeat.ts";
import { placements } from "./tables.ts";

/** The queue that only one host's workers read. */
export const hostQueue = (queue: string, hostId: string): string => `${queue}-at-${hostId}`;

/** For a query with a left join on `placements`. */
export const isHereOrNowhere = (hostId: string): SQL | undefined =>
  or(isNull(placements.hostId), eq(placements.hostId, hostId));

/** False if another host has the machine. */
export async function placeMachine(hub: Hub, machineId: string, hostId: string): Promise<boolean> {
  const [placement] = await hub.db
    .insert(placements)
    .values({ machineId, hostId })
    .onConflictDoUpdate({ target: placements.machineId, set: { hostId: sql`${placements.hostId}` } })
    .returning();
  return placement?.hostId === hostId;
}

/**
 * Gives the threads of a lost host's machine a new one. It has a new id, so that the old disk is never used again:
 * if its host comes back, it is removed there.
 */
export async function replaceLostMachine(hub: Hub, lostId: string, hostId: string): Promise<void> {
  await hub.db.transaction(async (tx) => {
    const isLost = and(eq(placements.machineId, lostId), isOnLostHost(hub, hostId));
    const [lost] = await tx.select().from(placements).where(isLost).for("update");
    if (!lost) return;
    const machineId = randomUUID();
    const [moved] = await tx.update(threads).set({ machineId }).where(eq(threads.machineId, lostId)).returning();
    if (!moved) return;
    const abandoned = await tx.update(machines).set({ isScratch: true }).where(eq(machines.id, lostId));
    await carryCheckpointsOver(tx, lostId, machineId, abandoned.count > 0);
    hub.log.warn({ threadId: moved.id, lostHost: lost.hostId }, "A thread's host is lost, so it gets a new machine");
  });
}
