import { and, eq, gt, lte, type SQL } from "drizzle-orm";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { recordUsage } from "../usage/record-usage.ts";
import type { Entry, EntryBody } from "./entry.ts";
import { entries, type Thread } from "./tables.ts";
import { updateThread } from "./update-thread.ts";

/** Appends to the transcript of a thread that this change has locked, together with any other changes to its row. */
export async function appendEntries(
  change: Change,
  thread: Thread,
  bodies: EntryBody[],
  alsoSet: Partial<Thread> = {},
): Promise<Entry[]> {
  const { hub, tx } = change;
  const at = hub.clock.now();
  const rows = storable(hub.masker, bodies).map((body, index) => ({
    threadId: thread.id,
    seq: thread.lastSeq + index + 1,
    type: body.type,
    body,
    at,
  }));
  await Promise.all([
    rows.length > 0 && tx.insert(entries).values(rows).execute(),
    recordUsage(change, thread, bodies),
    updateThread(tx, thread, { ...alsoSet, lastSeq: thread.lastSeq + rows.length }),
  ]);
  change.afterCommit(() => hub.signals.send(thread.id, { type: "entries" }));
  return rows.map(({ body, seq }) => ({ ...body, seq, at }));
}

export async function readEntries(
  db: Queryable,
  threadId: string,
  after: number,
  { limit, upTo, matching }: { limit?: number; upTo?: number; matching?: SQL } = {},
): Promise<Entry[]> {
  const query = db
    .select({ seq: entries.seq, at: entries.at, body: entries.body })
    .from(entries)
    .where(
      and(
        eq(entries.threadId, threadId),
        gt(entries.seq, after),
        upTo === undefined ? undefined : lte(entries.seq, upTo),
        matching,
      ),
    )
    .orderBy(entries.seq);
  const rows = await (limit ? query.limit(limit) : query);
  return rows.map(({ body, seq, at }) => ({ seq, ...body, at }));
}
