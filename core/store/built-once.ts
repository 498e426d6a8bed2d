import type { Query } from "drizzle-orm";
import type { PreparedQueryConfig, SelectedFieldsFlat, SelectedFieldsOrdered } from "drizzle-orm/pg-core";
import type { Queryable } from "./database.ts";

type Statement<Result> = { toSQL(): Query; execute(): Promise<Result> };

/**
 * A statement with placeholders that runs at every step, where Drizzle takes longer to write it than PostgreSQL to
 * answer. Drizzle's own `prepare` is tied to one connection or pool, and this runs in any transaction.
 */
export function builtOnce<Fields extends SelectedFieldsFlat, Result>(
  fields: Fields,
  build: (db: Queryable, fields: Fields) => Statement<Result>,
): (db: Queryable, values: Record<string, unknown>) => Promise<Result> {
  const selected: SelectedFieldsOrdered = Object.entries(fields).map(([name, field]) => ({ path: [name], field }));
  let query: Query | undefined;
  return (db, values) => {
    query ??= build(db, fields).toSQL();
    return db._.session
      .prepareQuery<PreparedQueryConfig & { execute: Result }>(query, selected, undefined, true)
      .execute(values);
  };
}
