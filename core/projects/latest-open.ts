import { and, desc, eq, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { User } from "../access/tables.ts";
import { only, type Queryable } from "../store/database.ts";
import { openTo } from "./find-project.ts";
import { projects } from "./tables.ts";

/** How many rows are tried in order for each that is asked for, before another index is asked for them instead. */
const TRIES = 5;

/** A list of rows that belong to projects. */
export interface ProjectList {
  projectId: PgColumn;
  wanted: SQL | undefined;
  isVisible: SQL | undefined;
  /** The columns that it is ordered by, highest first. An index has them after the project. */
  order: PgColumn[];
  /** The same order, as the index that serves `wanted` spells it. */
  wantedOrder?: PgColumn[];
}

const highestFirst = (columns: PgColumn[]): SQL => sql.join(columns.map(desc), sql`, `);

export function selectLatest(
  list: ProjectList,
  condition: SQL | undefined,
  count: number,
  order?: PgColumn[],
): SQLWrapper {
  const ordering = highestFirst(order ?? list.wantedOrder ?? list.order);
  const matching = and(list.wanted, condition) ?? sql`true`;
  return sql`(select * from ${list.projectId.table} where ${matching} order by ${ordering} limit ${count})`;
}

/** Whether the latest rows are nearly all in closed projects. PostgreSQL would pass over any number of them. */
async function isCrowdedOut(db: Queryable, list: ProjectList, openIds: SQLWrapper, count: number): Promise<boolean> {
  const { closed } = only(
    await db.execute<{ closed: number }>(sql`
      select count(*)::int as closed from ${selectLatest(list, undefined, TRIES * count)} latest
      where (project_id in ${openIds}) is not true`),
  );
  return closed > (TRIES - 1) * count;
}

/** A query for the ids of the list's first `count` rows that the user may see. */
export async function planLatestIds(db: Queryable, user: User, list: ProjectList, count: number): Promise<SQL> {
  const { projectId, isVisible, order } = list;
  const openIds = db.select({ id: projects.id }).from(projects).where(openTo(user));
  if (!openTo(user) || !(await isCrowdedOut(db, list, openIds, count)))
    return sql`select id from ${selectLatest(list, isVisible, count)} latest`;
  const latestOfEach = selectLatest(list, and(isVisible, eq(projectId, sql`open_id`)), count, order);
  // Named as the table is, so that the order's columns are found in it.
  return sql`
    select id from ${openIds} open (open_id), lateral ${latestOfEach} ${projectId.table}
    order by ${highestFirst(order)} limit ${count}`;
}
