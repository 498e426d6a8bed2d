import { and, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { SECOND_MS } from "../clock.ts";
import type { Queryable } from "../store/database.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { entries, threads, threadWords } from "./tables.ts";

/** The stems of a text's words, less the commonest. */
export const stemsOf = (text: SQLWrapper | string): SQL => sql`tsvector_to_array(to_tsvector('english', ${text}))`;

/** The scope that every thread is in. Its others are its project's id and its owner's. */
export const WHOLE_HUB = "hub";
/** The lengths, in days, of the periods that threads are shelved by. */
export const [DAY, SPAN] = [sql.raw("1"), sql.raw("32")];

/** The number of the period that a moment lies in. */
export const periodOf = (length: SQL, moment: SQLWrapper): SQL =>
  sql`div(extract(epoch from ${moment}), 86400 * ${length})::int`;

/**
 * An index of words has no order. So beside its words a thread has shelves, each of which names a period that it was
 * last active in, one of its scopes, and whether it is archived.
 */
export const shelves = (length: SQL, period: SQL, scopes: SQLWrapper, archived: SQL): SQL => sql`array(
  select concat_ws(' ', ${length}, ${period}, scope, state) from unnest(${scopes}::text[]) scope, unnest(${archived}) state)`;

// Written out, since Drizzle leaves the table's name off the columns of a select list.
const stored = (column: SQL): SQL => sql`(select ${column} from ${threadWords} where thread_id = threads.id)`;

/** The words of a thread's title and of the messages that it has read. Only those that are not stored yet are parsed. */
export const wordsOfThread = sql`array(
  select unnest(${stored(sql`words`)} || ${stemsOf(sql`title`)})
  union select unnest(${stemsOf(sql`left(body ->> 'text', 10000)`)}) from ${entries}
  where thread_id = threads.id and seq > coalesce(${stored(sql`seq`)}, 0) and type = 'message')`;

export async function storeWords(db: Queryable, condition: SQL): Promise<void> {
  const scopes = sql`array[${WHOLE_HUB}, project_id::text, owner_id::text]`;
  const [ofDay, ofSpan] = [DAY, SPAN].map((length) =>
    shelves(length, periodOf(length, threads.activeAt), scopes, sql`array[archived]`),
  );
  await db.execute(sql`
    insert into ${threadWords} (thread_id, seq, words, shelves)
    select id, last_seq, ${wordsOfThread}, ${ofDay} || ${ofSpan} from ${threads} where ${condition}
    on conflict (thread_id) do update set seq = excluded.seq, words = excluded.words, shelves = excluded.shelves`);
}

// A thread at work would be out of date again with its next step.
const isBehind = sql`not ${threads.isIndexed} and not ${threads.isDue} and ${threads.openTurn} is null`;

/** Indexes the words of threads that have come to rest. */
export const wordsJob: Job = {
  queue: "words",
  concurrency: 1,
  run: (hub, threadId) =>
    hub.db.transaction(async (tx) => {
      const isThis = eq(threads.id, threadId);
      const { count } = await tx.update(threads).set({ isIndexed: true }).where(and(isThis, isBehind));
      if (count > 0) await storeWords(tx, isThis);
    }),
  findDue: seldomRows(10 * SECOND_MS, threads.id, () => isBehind),
};
