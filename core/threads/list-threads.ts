import { and, desc, eq, not, type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { openTo } from "../projects/find-project.ts";
import { projects } from "../projects/tables.ts";
import { only, type Queryable } from "../store/database.ts";
import { selectVisibleThreads } from "./find-thread.ts";
import { isAmongMatches, threadMatches } from "./search.ts";
import { type Thread, threads } from "./tables.ts";

const LATEST_FIRST = [desc(threads.activeAt), desc(threads.position)];
/** How many threads are tried in order for each that is asked for, before an index is asked for them instead. */
const TRIES = 5;

export interface Listing {
  wanted: SQL | undefined;
  search?: string;
  limit: number;
}

function selectLatest(db: Queryable, user: User, wanted: SQL | undefined, count: number) {
  return selectVisibleThreads(db, user, wanted)
    .orderBy(...LATEST_FIRST)
    .limit(count);
}

/** Whether the latest threads are nearly all in closed projects. PostgreSQL would pass over any number of them. */
async function isCrowdedOut(db: Queryable, user: User, wanted: SQL | undefined, count: number): Promise<boolean> {
  const isOpen = openTo(user);
  if (!isOpen) return false;
  const latest = db
    .select({ projectId: threads.projectId })
    .from(threads)
    .where(wanted)
    .orderBy(...LATEST_FIRST)
    .limit(TRIES * count);
  const isClosed = and(not(isOpen), sql`latest.project_id = ${projects.id}`);
  const { closed } = only(
    await db.execute<{ closed: number }>(
      sql`select count(*)::int as closed from ${latest} latest, ${projects} where ${isClosed}`,
    ),
  );
  return closed > (TRIES - 1) * count;
}

/** A query for the ids of the latest `count` wanted threads that the user may see. */
async function planLatestIds(db: Queryable, user: User, wanted: SQL | undefined, count: number): Promise<SQL> {
  if (!(await isCrowdedOut(db, user, wanted, count)))
    return sql`select id from ${selectLatest(db, user, wanted, count)} latest`;
  const open = db.select({ id: projects.id }).from(projects).where(openTo(user));
  const latestOfEach = selectLatest(db, user, and(wanted, eq(threads.projectId, sql`open.id`)), count);
  return sql`
    select latest.id from ${open} open, lateral ${latestOfEach} latest
    order by active_at desc, position desc limit ${count}`;
}

/** A page of the threads that a user may see, the latest to be active first. */
export async function listThreads(db: Queryable, user: User, { wanted, search, limit }: Listing): Promise<Thread[]> {
  const selectAmong = (ids: SQLWrapper, condition?: SQL) =>
    db
      .select()
      .from(threads)
      .where(and(sql`${threads.id} = any(${ids})`, condition))
      .orderBy(...LATEST_FIRST)
      .limit(limit);
  if (!search) return selectAmong(sql`array(${await planLatestIds(db, user, wanted, limit)})`);

  // A common word fills the page from the latest threads, where the index would give all its matches, in no order.
  const tried = await db.execute<{ id: string }>(await planLatestIds(db, user, wanted, TRIES * limit));
  const page = await selectAmong(sql.param(tried.map(({ id }) => id)), threadMatches(search));
  if (page.length === limit || tried.length < TRIES * limit) return page;
  return selectLatest(db, user, and(wanted, isAmongMatches(search)), limit);
}
