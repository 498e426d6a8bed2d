import { and, between, desc, eq, sql } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import type { Entry } from "./entry.ts";
import { entries, type Thread } from "./tables.ts";
import { readEntries } from "./transcript.ts";

async function findLandmark(db: Queryable, threadId: string, from: number, upTo: number) {
  const [landmark] = await db
    .select({ seq: entries.seq, body: entries.body })
    .from(entries)
    .where(
      and(
        eq(entries.threadId, threadId),
        between(entries.seq, from, upTo),
        sql`${entries.type} in ('compaction', 'continued_from')`,
      ),
    )
    .orderBy(desc(entries.seq))
    .limit(1);
  return landmark;
}

/**
 * The entries that the model's prompt is made from: back to what the last compaction kept, following each
 * `continued_from` to where it points. A fork numbers its entries on from its original's, so `seq` rises throughout.
 */
export async function readContext(db: Queryable, thread: Pick<Thread, "id" | "lastSeq">): Promise<Entry[]> {
  const stretches: Entry[][] = [];
  let [threadId, upTo, searchUpTo, from] = [thread.id, thread.lastSeq, thread.lastSeq, 1];
  while (upTo >= from) {
    const landmark = await findLandmark(db, threadId, from, searchUpTo);
    if (landmark?.body.type === "compaction") {
      from = Math.max(from, Math.min(landmark.body.keptFrom, landmark.seq));
      searchUpTo = landmark.seq - 1;
      continue;
    }
    stretches.unshift(await readEntries(db, threadId, (landmark?.seq ?? from) - 1, { upTo }));
    if (landmark?.body.type !== "continued_from") break;
    ({ threadId, upTo } = landmark.body);
    searchUpTo = upTo;
  }
  return stretches.flat();
}

/** Adds new entries to a turn's context, in place. */
export async function extendContext(db: Queryable, thread: Thread, context: Entry[], added: Entry[]): Promise<Entry[]> {
  if (added.some(({ type }) => type === "continued_from"))
    context.splice(0, context.length, ...(await readContext(db, thread)));
  else context.push(...added);
  return context;
}
