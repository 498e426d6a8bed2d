import { and, eq, inArray, ne, type SQL, sql } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { Job } from "../store/jobs.ts";
import { threads } from "../threads/tables.ts";
import { backgroundCommands } from "../waiting/tables.ts";
import { isOnLostHost } from "./heartbeat.ts";
import { hostQueue } from "./placement.ts";
import { placements } from "./tables.ts";

/** For a job whose ids are machines' ids. Each host sweeps for its own machines, so a lost host's simply wait. */
export function forOwnMachines(job: Job, hostId: string): Job {
  return {
    ...job,
    queue: hostQueue(job.queue, hostId),
    async findDue(hub) {
      const due = await job.findDue(hub);
      if (due.length === 0) return due;
      const ids = due.map(({ id }) => id);
      const rows = await hub.db
        .select()
        .from(placements)
        .where(and(inArray(placements.machineId, ids), ne(placements.hostId, hostId)));
      const elsewhere = new Set(rows.map(({ machineId }) => machineId));
      return due.filter(({ id }) => !elsewhere.has(id));
    },
  };
}

export const machineOfCommand = (id: string): SQL =>
  sql`(select ${threads.machineId} from ${threads} join ${backgroundCommands}
    on ${backgroundCommands.threadId} = ${threads.id} where ${backgroundCommands.id} = ${id})`;

/** For a job that works in some machine. It is passed on to that machine's host; if that is lost, it finds it gone. */
export function besideItsMachine(job: Job, hostId: string, machineOf: (id: string) => SQL): Job[] {
  async function run(hub: Hub, id: string, shutdown: AbortSignal): Promise<void> {
    const [placement] = await hub.db
      .select()
      .from(placements)
      .where(and(eq(placements.machineId, machineOf(id)), sql`not ${isOnLostHost(hub, hostId)}`));
    if (!placement || placement.hostId === hostId) await job.run(hub, id, shutdown);
    else await hub.doorbell.remind(hostQueue(job.queue, placement.hostId), [{ id, version: 0 }]);
  }
  return [
    { ...job, run },
    { ...job, queue: hostQueue(job.queue, hostId), findDue: async () => [] },
  ];
}
