import { Queue } from "bullmq";
import type { Redis } from "ioredis";
import type { Logger } from "pino";

export const QUEUE_PREFIX = "rouse";

export interface Ring {
  id: string;
  /** Changes whenever the work is taken up, so that a job left active by a dead worker cannot swallow a reminder. */
  version: number;
}

/** Tells some worker to look at a row. A ring may be lost: the sweep rings again from PostgreSQL. */
export interface Doorbell {
  ring(queue: string, id: string): void;
  /** Rings unless the same reminder is still waiting. */
  remind(queue: string, rings: Ring[]): Promise<void>;
  isConnected(): boolean;
  close(): Promise<void>;
}

export function createDoorbell(connection: Redis, log: Logger): Doorbell {
  const queues = new Map<string, Queue>();
  const unsent = new Map<string, Set<string>>();

  function open(name: string): Queue {
    const queue =
      queues.get(name) ??
      new Queue(name, {
        connection,
        prefix: QUEUE_PREFIX,
        defaultJobOptions: { removeOnComplete: true, removeOnFail: true },
        streams: { events: { maxLen: 100 } },
      }).on("error", () => {});
    queues.set(name, queue);
    return queue;
  }

  async function send(name: string, ids: Set<string>): Promise<void> {
    unsent.delete(name);
    if (connection.status !== "ready") return;
    await open(name).addBulk([...ids].map((id) => ({ name, data: id })));
  }

  return {
    ring(name, id) {
      if (unsent.get(name)?.add(id)) return;
      const ids = new Set([id]);
      unsent.set(name, ids);
      process.nextTick(() => send(name, ids).catch((err) => log.warn({ err }, "A doorbell did not ring")));
    },
    async remind(name, rings) {
      const jobId = ({ id, version }: Ring) => `${encodeURIComponent(id)}@${version}`;
      await open(name).addBulk(rings.map((ring) => ({ name, data: ring.id, opts: { jobId: jobId(ring) } })));
    },
    isConnected: () => connection.status === "ready",
    async close() {
      // With Redis gone, closing would wait for it to come back.
      if (connection.status === "ready") await Promise.all([...queues.values()].map((queue) => queue.close()));
    },
  };
}
