import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sql } from "postgres";
import { Refusal } from "../errors.ts";

const JOURNAL = join(import.meta.dirname, "../../migrations/meta/_journal.json");

/** A schema's version is the time at which its last migration was written. */
export function latestSchemaVersion(): number {
  const { entries }: { entries: { when: number }[] } = JSON.parse(readFileSync(JOURNAL, "utf8"));
  return Math.max(...entries.map(({ when }) => when));
}

/** Nothing for a database that no hub has used. */
export async function readSchemaVersion(sql: Sql): Promise<number | undefined> {
  const [table] = await sql`select to_regclass('drizzle.__drizzle_migrations') as name`;
  if (!table?.name) return undefined;
  const [row] = await sql`select max(created_at) as version from drizzle.__drizzle_migrations`;
  return row?.version ? Number(row.version) : undefined;
}

/** A running worker always has a connection open, since it sweeps every few seconds. `sql` must have only one of its own. */
export async function requireStoppedHub(sql: Sql, what: string): Promise<void> {
  const others = await sql`select from pg_stat_activity
    where datname = current_database() and application_name = 'postgres.js' and pid <> pg_backend_pid()`;
  if (others.count > 0)
    throw new Refusal("CONFLICT", `A hub is using this database. Stop every process of it, then ${what}.`);
}
