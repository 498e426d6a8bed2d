import type { Hub } from "../hub.ts";
import { storableText } from "../secrets/storable.ts";
import type { NewDelivery } from "./front-end.ts";

export const DELIVERIES_QUEUE = "deliveries";
const MAX_BATCH = 500;
const CROWD = 32;
/** A job costs more than storing a delivery does, so in a burst each lane is rung only now and then. */
const BURST_SIZE = 8;
const BURST_RING_MS = 200;

/** Resolves once the delivery, or an earlier copy of it, is on disk. Only then may the platform be answered. */
export type Intake = (platform: string, delivery: NewDelivery) => Promise<void>;

interface Waiting {
  row: NewDelivery & { platform: string };
  stored: PromiseWithResolvers<void>;
}

/** Deliveries that arrive while a commit is under way share the next one. */
export function createIntake(hub: Hub): Intake {
  const waiting: Waiting[] = [];
  let isWriting = false;
  const unrung = new Set<string>();
  let ringing: NodeJS.Timeout | undefined;

  function ring(): void {
    ringing = undefined;
    for (const lane of unrung) hub.doorbell.ring(DELIVERIES_QUEUE, lane);
    unrung.clear();
  }

  async function write(batch: Waiting[]): Promise<void> {
    const now = hub.clock.now().toISOString();
    const added = await hub.intakeDb.$client<{ lane: string }[]>`
      insert into deliveries (platform, key, lane, event, body, available_at, created_at)
      select platform, key, lane, event, body, ${now}, ${now}
      from json_to_recordset(${JSON.stringify(batch.map(({ row }) => row))})
        as batch (platform text, key text, lane text, event text, body text)
      on conflict do nothing
      returning lane`;
    for (const { lane } of added) unrung.add(lane);
    if (batch.length < BURST_SIZE && !ringing) ring();
    else ringing ??= setTimeout(ring, BURST_RING_MS);
    for (const { stored } of batch) stored.resolve();
  }

  async function writeAll(): Promise<void> {
    isWriting = true;
    while (waiting.length > 0) {
      // Half of a crowd at a time, so that one half is being answered while PostgreSQL stores the other.
      const half = Math.ceil(waiting.length / 2);
      const batch = waiting.splice(0, half > CROWD / 2 ? Math.min(half, MAX_BATCH) : CROWD);
      await write(batch).catch((error) => {
        for (const { stored } of batch) stored.reject(error);
      });
    }
    isWriting = false;
  }

  return (platform, { key, lane, event, body }) => {
    const stored = Promise.withResolvers<void>();
    const name = (text: string) => text.slice(0, 500).replaceAll("\0", "").toWellFormed();
    const row = {
      platform,
      key: name(key),
      lane: name(lane),
      event: name(event),
      body: storableText(hub.masker, body),
    };
    waiting.push({ row, stored });
    if (!isWriting) void writeAll();
    return stored.promise;
  };
}
