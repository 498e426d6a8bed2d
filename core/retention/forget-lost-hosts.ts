import { and, eq, inArray, lt, ne } from "drizzle-orm";
import { DAY_MS, fromNow, HOUR_MS } from "../clock.ts";
import { hosts, placements } from "../hosts/tables.ts";
import type { Hub } from "../hub.ts";
import { machines } from "../machines/tables.ts";

/** A host that has been gone for longer than its machines would have been kept. Their checkpoints stay. */
export async function forgetLostHosts(hub: Hub, hostId: string): Promise<void> {
  // After a long stop of the whole hub, the others get a while to come back.
  const isSteady = and(eq(hosts.id, hostId), lt(hosts.steadySince, fromNow(hub.clock, -HOUR_MS)));
  if ((await hub.db.$count(hosts, isSteady)) === 0) return;
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_MACHINE_KEEP_DAYS * DAY_MS);
  const isGone = and(ne(hosts.id, hostId), lt(hosts.seenAt, keptSince));
  await hub.db.transaction(async (tx) => {
    const goneIds = (await tx.delete(hosts).where(isGone).returning()).map(({ id }) => id);
    const isOnForgottenHost = inArray(placements.hostId, goneIds);
    const theirMachines = tx.select({ id: placements.machineId }).from(placements).where(isOnForgottenHost);
    await tx.delete(machines).where(inArray(machines.id, theirMachines));
    await tx.delete(placements).where(isOnForgottenHost);
  });
}
