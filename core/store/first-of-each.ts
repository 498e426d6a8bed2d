import { type SQL, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";

/**
 * A subquery of the first row for each value of `group`, as `distinct on` would give. That reads every row, and this
 * jumps from value to value in an index on (`group`, `order`).
 */
export function firstOfEach(group: PgColumn, order: PgColumn, among: SQL = sql`true`): SQL {
  const firstWhere = (condition: SQL) =>
    sql`(select *, ${group} as reached from ${group.table}
      where ${among} and ${condition} order by ${group}, ${order} limit 1)`;
  return sql`(with recursive found as (
      ${firstWhere(sql`true`)}
      union all select next.* from found, lateral ${firstWhere(sql`${group} > found.reached`)} as next
    ) select * from found)`;
}
