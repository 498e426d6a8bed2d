import { and, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { type ProjectList, selectLatest } from "../projects/latest-open.ts";
import { entries, threads, threadWords } from "./tables.ts";
import { DAY, periodOf, SPAN, shelves, stemsOf, wordsOfThread } from "./words.ts";

export interface Search {
  /** A thread's code, or words that its title and the messages to it have between them. */
  query: string;
  /** Each thread of the list is in one of these. */
  scopes: string[];
  archived: boolean | undefined;
}

/** A query for ids, among which are those of the list's first `count` matches. */
export function planMatches(list: ProjectList, { query, scopes, archived }: Search, count: number): SQL {
  const selectWhere = (condition: SQL): SQLWrapper => selectLatest(list, and(list.isVisible, condition), count);
  // Null, which nothing has, if all its words are too common to be kept.
  const words = sql`(select nullif(${stemsOf(query)}, '{}'))`;
  const states = sql.raw(`array[${archived ?? "false, true"}]`);
  const matchesIn = (length: SQL, period: SQL) => sql`
    select thread_id from ${threadWords}
    where shelves && ${shelves(length, period, sql.param(scopes), states)} and words @> ${words}`;
  const isOfThatDay = sql`is_indexed and id = any(array(${matchesIn(DAY, sql`day`)}))`;
  const lastDay = sql`select ${periodOf(DAY, sql`active_at`)} from ${selectLatest(list, undefined, 1)} latest`;
  const firstSpan = sql`select ${periodOf(SPAN, sql`min(active_at)`)} from ${threads}`;
  // It goes back a day at a time, through the spans that have any match, until it has enough.
  return sql`
    select id from ${selectWhere(sql`code = ${query.toUpperCase()}`)} by_code
    union all select id from ${selectWhere(sql`not is_indexed and ${wordsOfThread} @> ${words}`)} unindexed
    union all (
      select id from (${lastDay}) start (last_day), generate_series(last_day / ${SPAN}, (${firstSpan}), -1) span,
      lateral (
        select generate_series(least(last_day, (span + 1) * ${SPAN} - 1), span * ${SPAN}, -1)
        where exists (${matchesIn(SPAN, sql`span`)} offset 0)
      ) days (day),
      lateral ${selectWhere(isOfThatDay)} indexed limit ${count})`;
}

/** Entries in which a person or the agent said these words. */
export function entryMatches(query: string): SQL {
  const said = sql`case ${entries.type}
    when 'message' then to_jsonb(${entries.body} ->> 'text')
    when 'assistant' then jsonb_path_query_array(${entries.body}::jsonb, '$.message.content[*].text')
  end`;
  return sql`to_tsvector('english', ${said}) @@ websearch_to_tsquery('english', ${query})`;
}
