import type { Hub } from "../hub.ts";
import { storableText } from "../secrets/storable.ts";
import type { NewDelivery } from "./front-end.ts";

export const DELIVERIES_QUEUE = "deliveries";
const MAX_BATCH = 500;
/** This many are sent without waiting for the commit before them, so that PostgreSQL need not wait for this process. */
const CROWD = 20;
const MAX_IN_FLIGHT = 2;
/** A job costs more than storing a delivery does, so in a burst each lane is rung only now and then. */
const BURST_SIZE = 8;
const BURST_RING_MS = 200;

// A column goes as one string, which neither side has to escape or parse. No JSON holds this character bare.
// It also comes first, or a lone empty value would read as none.
const SEPARATOR = "\x1f";
const COLUMNS = ["platform", "key", "lane", "event", "body"] as const;
const INSERT = `insert into deliveries (available_at, created_at, ${COLUMNS})
  select $1, $1, ${COLUMNS.map((_, index) => `unnest((string_to_array($${index + 2}, '${SEPARATOR}'))[2:])`)}
  on conflict (platform, key) do nothing`;

/** Resolves once the delivery, or an earlier copy of it, is on disk. Only then may the platform be answered. */
export type Intake = (platform: string, delivery: NewDelivery) => Promise<void>;

type Row = Record<(typeof COLUMNS)[number], string>;

const toField = (text: string): string => text.replaceAll(SEPARATOR, "");
const toName = (text: string): string => toField(text.slice(0, 500).replaceAll("\0", ""));

/** Deliveries that arrive while a commit is under way share the next one. One connection keeps them in order. */
export function createIntake(hub: Hub): Intake {
  const waiting: { rows: Row[]; stored: PromiseWithResolvers<void> }[] = [];
  let inFlight = 0;
  const unrung = new Set<string>();
  let ringing: NodeJS.Timeout | undefined;

  function ring(): void {
    ringing = undefined;
    for (const lane of unrung) hub.doorbell.ring(DELIVERIES_QUEUE, lane);
    unrung.clear();
  }

  async function write(rows: Row[]): Promise<void> {
    const columns = COLUMNS.map((name) => SEPARATOR + rows.map((row) => row[name]).join(SEPARATOR));
    inFlight++;
    try {
      await hub.intakeDb.$client.unsafe(INSERT, [hub.clock.now().toISOString(), ...columns]);
    } finally {
      inFlight--;
      sendIfDue();
    }
    for (const { lane } of rows) unrung.add(lane);
    if (rows.length < BURST_SIZE && !ringing) ring();
    else ringing ??= setTimeout(ring, BURST_RING_MS);
  }

  function sendIfDue(): void {
    const [batch] = waiting;
    if (!batch || inFlight >= (batch.rows.length < CROWD ? 1 : MAX_IN_FLIGHT)) return;
    waiting.shift();
    write(batch.rows).then(batch.stored.resolve, batch.stored.reject);
  }

  return (platform, { key, lane, event, body }) => {
    let batch = waiting.at(-1);
    if (!batch || batch.rows.length === MAX_BATCH) {
      batch = { rows: [], stored: Promise.withResolvers() };
      waiting.push(batch);
    }
    const masked = storableText(hub.masker, toField(body));
    batch.rows.push({ platform, key: toName(key), lane: toName(lane), event: toName(event), body: masked });
    sendIfDue();
    return batch.stored.promise;
  };
}
