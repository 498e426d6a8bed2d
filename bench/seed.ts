import { join } from "node:path";
import { FIRST_ADMIN_ID } from "../core/access/tokens.ts";
import { connectDatabase } from "../core/store/database.ts";
import type { Rig } from "./spine-rig.ts";

export function openDatabase(rig: Rig) {
  const { $client: sql } = connectDatabase({ socketDirectory: join(rig.folder, "data/postgres") }, 1);
  return Object.assign(sql, { [Symbol.asyncDispose]: () => sql.end() });
}

export interface Population {
  projects: number;
  threads: number;
  entriesPerThread: number;
}

/**
 * Fills a hub with finished threads, in projects named `S1`, `S2` and so on, straight through SQL: a hub could not run
 * that many in a benchmark's time. Each thread has a message, a delivery, a reply, an audit record and a cost. One in 5 has a
 * merged pull request, one in 10 a sleeping machine, and one in 200 asks a question.
 */
export async function seed(rig: Rig, { projects, threads, entriesPerThread }: Population): Promise<void> {
  await using sql = openDatabase(rig);
  await sql`
    insert into projects (key, name, repositories, tool_cache_paths, last_thread_number, created_at)
    select 'S' || n, 'Seeded ' || n, '[]', '{}', ${threads}, now() from generate_series(1, ${projects}::int) n`;
  await sql`
    insert into threads (code, project_id, owner_id, title, last_seq, is_asking, last_person_at, created_at, active_at)
    select key || '-' || n, id, ${FIRST_ADMIN_ID}, 'Mend the ' || md5(n::text) || ' in checkout', ${entriesPerThread}, n % 200 = 0, at, at, at
    from generate_series(1, ${threads}::int) n
    join projects on key = 'S' || (n % ${projects} + 1)
    cross join lateral (select date_trunc('milliseconds', now()) - (${threads} - n) * interval '2 minutes') moment (at)`;
  await sql`
    insert into messages (thread_id, key, mode, source, user_id, text, sent_at_micros, state)
    select id, 'seed', 'steer', 'api', owner_id, title, 0, 'read' from threads where code like 'S%'`;
  await sql`
    insert into entries (thread_id, seq, type, body, at)
    select id, seq, 'message', json_build_object('type', 'message', 'source', 'api', 'mode', 'steer', 'userId', owner_id, 'author', 'Admin', 'text', title), created_at
    from (select * from threads where code like 'S%' order by id) seeded, generate_series(1, ${entriesPerThread}::int) seq`;
  await sql`
    insert into deliveries (platform, lane, state, key, event, body, decision, reason, thread_id, available_at, created_at)
    select 'slack', code, 'done', code, 'message', '{"type": "event_callback", "event": {"type": "message"}}', 'steer', 'Seeded', id, now(), now() from threads where code like 'S%'`;
  await sql`
    insert into usage (day, project_id, user_id, dollars, tokens)
    select created_at::date, project_id, owner_id, count(*) * 0.5, count(*) * 1000
    from threads where code like 'S%' group by 1, 2, 3`;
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
  await sql`analyze`;
}
