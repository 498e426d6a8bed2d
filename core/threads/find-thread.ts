import { and, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import { isUuid, openTo } from "../projects/find-project.ts";
import { projects } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { type Thread, threads } from "./tables.ts";

// A private thread is closed to admins too.
const includes = (user: User): SQL =>
  sql`(${threads.participants} is null or ${user.id} = any(${threads.participants}))`;

/** The one place that says which threads a user may see, or several users all may. */
export function selectVisibleThreads(db: Queryable, viewers: User | User[], condition: SQL | undefined) {
  return db
    .select(getTableColumns(threads))
    .from(threads)
    .innerJoin(projects, eq(projects.id, threads.projectId))
    .where(and(condition, ...[viewers].flat().flatMap((user) => [openTo(user), includes(user)])));
}

export async function requireThread(db: Queryable, viewers: User | User[], idOrCode: string): Promise<Thread> {
  const matches = isUuid(idOrCode) ? eq(threads.id, idOrCode) : eq(threads.code, idOrCode.toUpperCase());
  const [thread] = await selectVisibleThreads(db, viewers, matches);
  if (thread) return thread;
  const whom = [viewers].flat().length > 1 ? "all the people whose requests you are working on" : "you";
  throw new Refusal("NOT_FOUND", `There is no thread ${idOrCode} that is open to ${whom}.`);
}
