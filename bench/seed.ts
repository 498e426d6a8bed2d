import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { like } from "drizzle-orm";
import { drizzle } from "drizzle-orm/postgres-js";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { FIRST_ADMIN_ID } from "../core/access/tokens.ts";
import { connectDatabase } from "../core/store/database.ts";
import { threads as threadsTable } from "../core/threads/tables.ts";
import { storeWords } from "../core/threads/words.ts";
import type { Rig } from "./spine-rig.ts";

export function openDatabase(rig: Rig) {
  const { $client: sql } = connectDatabase({ socketDirectory: postgresFolder(rig.env.ROUSE_DATA) }, 1);
  return Object.assign(sql, { [Symbol.asyncDispose]: () => sql.end() });
}

export interface Population {
  projects: number;
  threads: number;
  entriesPerThread: number;
}

/**
 * Fills a hub with finished threads, in projects named `S1`, `S2` and so on, straight through SQL: a hub could not run
 * that many in a benchmark's time. Each project is closed to all but one member, who takes turns with the first admin at
 * starting its threads. Both have spent on it every day for a year, up to this month's end, and it and its member have caps.
 * Each thread has a message, an attachment, a delivery, a reply and an audit record. One in 3 asks a question, one in 5 has a
 * merged pull request, and one in 10 a sleeping machine. All are about the checkout, and the older half about Magento.
 * One project in ten has been quiet for a year.
 */
export async function seed(rig: Rig, { projects, threads, entriesPerThread }: Population): Promise<void> {
  await using sql = openDatabase(rig);
  // Checking the foreign keys would take longer than writing the rows.
  await sql`set session_replication_role = replica`;
  await sql`
    with members as (
      insert into users (name, created_at) select 'S' || n, now() from generate_series(1, ${projects}::int) n returning *
    )
    insert into projects (key, name, members, repositories, tool_cache_paths, created_at)
    select name, 'Seeded ' || name, array[id], '[]', '{}', now() from members`;
  await sql`insert into thread_numbers select id, ${threads} from projects where name like 'Seeded %'`;
  await sql`
    insert into threads (code, project_id, owner_id, asker_id, turn_asker_id, title, last_seq, is_asking, is_indexed, last_person_at, created_at, active_at)
    select key || '-' || n, id, person, person, person, title, ${entriesPerThread}, n % 3 = 0, true, at, at, at - (key like 'S%1')::int * interval '1 year'
    from generate_series(1, ${threads}::int) n
    join projects on key = 'S' || (n % ${projects} + 1)
    cross join lateral (select case (n - 1) / ${projects} % 2 when 0 then ${FIRST_ADMIN_ID}::uuid else members[1] end) owner (person)
    cross join lateral (select date_trunc('milliseconds', now()) - (${threads} - n) * interval '2 minutes') moment (at)
    cross join lateral concat('Mend the ', md5(n::text), ' in checkout', case when n <= ${threads}::int / 2 then ' for Magento' end) title
    order by n`;
  await storeWords(drizzle({ client: sql, casing: "snake_case" }), like(threadsTable.code, "S%"));
  await sql`
    insert into messages (thread_id, key, mode, source, user_id, text, sent_at_micros, state)
    select id, 'seed', 'steer', 'api', owner_id, title, 0, 'read' from threads where code like 'S%'`;
  const attachments = await sql`
    insert into attachments (name, mime_type, bytes, uploader_id, thread_id, created_at)
    select 'notes.txt', 'text/plain', 0, owner_id, id, created_at from threads where code like 'S%' returning id`;
  const folder = join(rig.env.ROUSE_DATA, "objects/attachments");
  mkdirSync(folder, { recursive: true });
  for (const { id } of attachments) writeFileSync(join(folder, id), "");
  await sql`
    insert into entries (thread_id, seq, type, body, at)
    select id, seq, 'message', json_build_object('type', 'message', 'source', 'api', 'mode', 'steer', 'userId', owner_id, 'author', 'Admin', 'text', title), created_at
    from (select * from threads where code like 'S%' order by id) seeded, generate_series(1, ${entriesPerThread}::int) seq`;
  await sql`
    insert into deliveries (platform, lane, state, key, event, body, decision, reason, thread_id, project_id, available_at, created_at)
    select 'slack', code, 'done', code, 'message', '{"type": "event_callback", "event": {"type": "message"}}', 'steer', 'Seeded', id, project_id, now(), now() from threads where code like 'S%'`;
  await sql`
    insert into usage (day, project_id, user_id, dollars, tokens)
    select (date_trunc('month', now()) + interval '1 month')::date - ago, id, person, 0.5, 1000
    from generate_series(1, 365) ago, projects, unnest(members || ${FIRST_ADMIN_ID}::uuid) person where key like 'S%' order by 1`;
  await sql`
    insert into spending (subject, month, dollars)
    select subject, date_trunc('month', day), sum(dollars)
    from usage, unnest(array['org', project_id::text, user_id::text]) subject group by 1, 2`;
  await sql`
    insert into spending_caps (subject, scope, dollars)
    select subject, scope, 1e6 from projects, lateral (values (id, 'project'), (members[1], 'user')) cap (subject, scope)
    where key like 'S%'`;
  await sql`
    insert into conversations (key, thread_id, since_micros) select 'slack:' || code, id, 0 from threads where code like 'S%'`;
  await sql`
    insert into outbox (platform, lane, state, destination, thread_id, item, available_at, created_at)
    select 'slack', code, 'done', code, id, '{}', now(), now() from threads where code like 'S%'`;
  await sql`
    insert into audit_log (actor_id, actor_name, action, details, at)
    select owner_id, 'Admin', 'variables.set', '{}', created_at from threads where code like 'S%'`;
  await sql`
    insert into pull_requests (key, repository, number, thread_id, url, title, head, base, state, is_draft, is_fork,
      head_sha, head_since, checks_changed_at, is_checking, created_at)
    select 'acme/shop#' || position, 'acme/shop', position, id, 'https://github.example/' || position, title, code, 'main',
      'merged', false, false, md5(code), created_at, created_at, false, created_at
    from threads where code like 'S%' and position % 5 = 0`;
  await sql`
    insert into machines (id, is_awake, used_at)
    select machine_id, false, now() from threads where code like 'S%' and position % 10 = 0`;
  await sql`vacuum analyze`;
}
