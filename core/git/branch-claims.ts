import { and, eq, getTableColumns, type SQL, sql } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { branches } from "./tables.ts";

export type Claim = typeof branches.$inferSelect;

const isBranch = (repository: string, name: string): SQL | undefined =>
  and(eq(branches.repository, repository), eq(branches.name, name));

/** Threads that share a machine share its checkouts, and so their branches. */
export async function findClaim(
  db: Queryable,
  { machineId }: Thread,
  repository: string,
  name: string,
): Promise<Claim | undefined> {
  const [claim] = await db
    .select(getTableColumns(branches))
    .from(branches)
    .innerJoin(threads, eq(threads.id, branches.threadId))
    .where(and(eq(threads.machineId, machineId), isBranch(repository, name)))
    .orderBy(threads.position);
  return claim;
}

/** Whether this thread's machine brought all of these commits, on whichever of its branches. */
export async function areOwnCommits(
  db: Queryable,
  { machineId }: Thread,
  repository: string,
  commits: string[],
): Promise<boolean> {
  if (commits.length === 0) return true;
  const claims = await db
    .select({ commits: branches.commits })
    .from(branches)
    .innerJoin(threads, eq(threads.id, branches.threadId))
    .where(and(eq(threads.machineId, machineId), eq(branches.repository, repository)));
  return new Set(commits).isSubsetOf(new Set(claims.flatMap((claim) => claim.commits)));
}

/** An existing claim keeps its kind, and its commits are added to. */
export async function saveClaim(db: Queryable, claim: Claim): Promise<void> {
  const target = [branches.threadId, branches.repository, branches.name];
  const commits = sql`array(select distinct unnest(${branches.commits} || excluded.commits))`;
  await db.insert(branches).values(claim).onConflictDoUpdate({ target, set: { commits } });
}

/** Lets a thread push a branch that someone else made. */
export async function pointAtBranch(db: Queryable, threadId: string, repository: string, name: string): Promise<Claim> {
  const claim = { threadId, repository, name, isCreator: false, commits: [] };
  await db.insert(branches).values(claim).onConflictDoNothing();
  return claim;
}

export async function dropClaim(db: Queryable, threadId: string, repository: string, name: string): Promise<void> {
  await db.delete(branches).where(and(eq(branches.threadId, threadId), isBranch(repository, name)));
}
