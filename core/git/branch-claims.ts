import { and, eq, type SQL } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { branches } from "./tables.ts";

type Claim = typeof branches.$inferSelect;

const isBranch = (threadId: string, repository: string, name: string): SQL | undefined =>
  and(eq(branches.threadId, threadId), eq(branches.repository, repository), eq(branches.name, name));

export async function findClaim(
  db: Queryable,
  threadId: string,
  repository: string,
  name: string,
): Promise<Claim | undefined> {
  const [claim] = await db
    .select()
    .from(branches)
    .where(isBranch(threadId, repository, name));
  return claim;
}

/** An existing claim keeps its kind, and takes the new list of commits. */
export async function saveClaim(db: Queryable, claim: Claim): Promise<void> {
  const target = [branches.threadId, branches.repository, branches.name];
  await db
    .insert(branches)
    .values(claim)
    .onConflictDoUpdate({ target, set: { commits: claim.commits } });
}

export async function dropClaim(db: Queryable, threadId: string, repository: string, name: string): Promise<void> {
  await db.delete(branches).where(isBranch(threadId, repository, name));
}
