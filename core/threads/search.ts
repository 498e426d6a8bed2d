import { type SQL, sql } from "drizzle-orm";
import { entries, messages, threads } from "./tables.ts";

// Plain words: the index cannot answer a phrase or an exclusion, so either would have every text parsed again.
const wordsOf = (query: string): SQL => sql`plainto_tsquery('english', ${query})`;
const hasCode = (query: string): SQL => sql`code = ${query.trim().toUpperCase()}`;
const titleHas = (words: SQL): SQL => sql`to_tsvector('english', title) @@ ${words}`;
const messageHas = (words: SQL): SQL => sql`to_tsvector('english', left(text, 10000)) @@ ${words} and state = 'read'`;

/** Threads with this code, or with these words in their title or in a message to them. For trying a few threads. */
export function threadMatches(query: string): SQL {
  const words = wordsOf(query);
  return sql`(
    ${hasCode(query)} or ${titleHas(words)}
    or exists (select from ${messages} where thread_id = ${threads.id} and ${messageHas(words)})
  )`;
}

/** The same threads, all read from the indexes of words. */
export function isAmongMatches(query: string): SQL {
  // The subquery hides the words from the planner, which for common ones would rather parse every text.
  const words = sql`(select ${wordsOf(query)})`;
  return sql`${threads.id} = any(array(
    select id from ${threads} where ${hasCode(query)} or ${titleHas(words)}
    union all select thread_id from ${messages} where ${messageHas(words)}
  ))`;
}

/** Entries in which a person or the agent said these words. */
export function entryMatches(query: string): SQL {
  const said = sql`case ${entries.type}
    when 'message' then to_jsonb(${entries.body} ->> 'text')
    when 'assistant' then jsonb_path_query_array(${entries.body}::jsonb, '$.message.content[*].text')
  end`;
  return sql`to_tsvector('english', ${said}) @@ websearch_to_tsquery('english', ${query})`;
}
