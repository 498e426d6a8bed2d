import { Gauge, Registry } from "prom-client";
import { fromNow } from "../clock.ts";
import { hostLifetimeMs } from "../hosts/heartbeat.ts";
import type { Hub } from "../hub.ts";

type Row = Record<string, string>;

/** Figures for the whole hub, read from PostgreSQL, and so the same from every process. */
export async function readStoredFigures(hub: Hub): Promise<Registry> {
  const sql = hub.db.$client;
  const now = hub.clock.now().toISOString();
  const aliveSince = fromNow(hub.clock, -hostLifetimeMs(hub)).toISOString();
  const pending = sql`
    select 'deliveries' as queue, platform, created_at from deliveries where state = 'pending'
    union all select 'outbox', platform, created_at from outbox where state = 'pending'`;
  const figures: [name: string, help: string, rows: Promise<Row[]>][] = [
    [
      "rouse_pending",
      "Deliveries not yet handled, and messages not yet sent",
      sql`select queue, platform, count(*) as value from (${pending}) as pending group by 1, 2`,
    ],
    [
      "rouse_oldest_pending_seconds",
      "The age of the oldest of those",
      sql`select queue, platform, extract(epoch from ${now}::timestamptz - min(created_at)) as value
        from (${pending}) as pending group by 1, 2`,
    ],
    [
      "rouse_threads",
      "Threads with work to do",
      sql`select state, count(id) as value from unnest(array['working', 'queued']) as state left join threads
        on (is_due or open_turn is not null) and (state = 'working') = coalesce(lease_until > ${now}, false) group by 1`,
    ],
    [
      "rouse_machines",
      "Machines that have a disk",
      sql`select state, count(id) as value from unnest(array['awake', 'asleep']) as state
        left join machines on (state = 'awake') = is_awake group by 1`,
    ],
    [
      "rouse_hosts",
      "Hosts that workers have run on",
      sql`select state, count(id) as value from unnest(array['alive', 'lost']) as state
        left join hosts on (state = 'alive') = (seen_at >= ${aliveSince}) group by 1`,
    ],
    [
      "rouse_model_dollars",
      "Spent on models, in all",
      sql`select coalesce(sum(dollars), 0) as value from spending where subject = 'org'`,
    ],
    ["rouse_database_bytes", "The size of the database", sql`select pg_database_size(current_database()) as value`],
  ];
  const registry = new Registry();
  for (const [name, help, query] of figures) {
    const rows = await query;
    const gauge = new Gauge({ name, help, labelNames: ["queue", "platform", "state"], registers: [registry] });
    for (const { value, ...labels } of rows) gauge.set(labels, Number(value));
  }
  return registry;
}
