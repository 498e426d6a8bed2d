import { type SQL, sql } from "drizzle-orm";
import { entries, messages, threads } from "./tables.ts";

/** A word that is in every thread must not cost a look at every thread. */
const LATEST_MATCHES = sql.raw("500");

/** Threads with this code, or among the latest with these words in their title or in a message to them. */
export function threadMatches(query: string): SQL {
  // Plain words: the index cannot answer a phrase or an exclusion, so either would have every text parsed again.
  const words = sql`plainto_tsquery('english', ${query})`;
  return sql`${threads.id} = any(array(
    select id from ${threads} where code = ${query.trim().toUpperCase()}
    union all (
      select id from ${threads} where to_tsvector('english', title) @@ ${words}
      order by active_at desc limit ${LATEST_MATCHES}
    ) union all (
      select thread_id from ${messages} where to_tsvector('english', left(text, 10000)) @@ ${words} and state = 'read'
      order by position desc limit ${LATEST_MATCHES}
    )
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
