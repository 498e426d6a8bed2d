import { and, eq, type SQL, sql } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import { isUuid, openTo } from "../projects/find-project.ts";
import { projects } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { type Thread, threads } from "./tables.ts";

// A private thread is closed to admins too.
const includes = (user: User): SQL =>
  sql`(${threads.participants} is null or ${user.id} = any(${threads.participants}))`;

function isInProjectOpenTo(user: User): SQL | undefined {
  const isOpen = openTo(user);
  // `is true` keeps it a test of each row. As a join, PostgreSQL would often begin with all of a project's threads.
  return isOpen && sql`(${threads.projectId} in (select id from ${projects} where ${isOpen})) is true`;
}

/** The one place that says which threads a user may see, or several users all may. */
export const isThreadVisibleTo = (viewers: User | User[]): SQL | undefined =>
  and(...[viewers].flat().flatMap((user) => [isInProjectOpenTo(user), includes(user)]));

export function selectVisibleThreads(db: Queryable, viewers: User | User[], condition: SQL | undefined) {
  return db
    .select()
    .from(threads)
    .where(and(condition, isThreadVisibleTo(viewers)));
}

export async function requireThread(db: Queryable, viewers: User | User[], idOrCode: string): Promise<Thread> {
  const matches = isUuid(idOrCode) ? eq(threads.id, idOrCode) : eq(threads.code, idOrCode.toUpperCase());
  const [thread] = await selectVisibleThreads(db, viewers, matches);
  if (thread) return thread;
  const whom = [viewers].flat().length > 1 ? "all the people whose requests you are working on" : "you";
  throw new Refusal("NOT_FOUND", `There is no thread ${idOrCode} that is open to ${whom}.`);
}
