import { type SQL, sql } from "drizzle-orm";
import { entries, messages, threads } from "./tables.ts";

const words = (query: string): SQL => sql`websearch_to_tsquery('english', ${query})`;

/** Threads with these words in their title or in a message to them, or with this code. Each part has its own index. */
export function threadMatches(query: string): SQL {
  return sql`${threads.id} in (
    select id from ${threads} where to_tsvector('english', title) @@ ${words(query)} or code = ${query.trim().toUpperCase()}
    union
    select thread_id from ${messages} where to_tsvector('english', left(text, 10000)) @@ ${words(query)} and state = 'read'
  )`;
}

/** Entries in which a person or the agent said these words. */
export function entryMatches(query: string): SQL {
  const said = sql`case ${entries.type}
    when 'message' then to_jsonb(${entries.body} ->> 'text')
    when 'assistant' then jsonb_path_query_array(${entries.body}::jsonb, '$.message.content[*].text')
  end`;
  return sql`to_tsvector('english', ${said}) @@ ${words(query)}`;
}
