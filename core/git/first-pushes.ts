// A new branch becomes a thread's only once its push has arrived. A claim made sooner would outlive a push that is cut
// off, and cover a branch that someone else then gives that name. One made later would be lost in a crash. So the push
// is noted first, and what became of it is read from the remote.
import { and, eq, getTableColumns } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import { runProgram } from "../run-program.ts";
import type { Queryable } from "../store/database.ts";
import { threads } from "../threads/tables.ts";
import { saveClaim } from "./branch-claims.ts";
import type { GitAccess } from "./git-access.ts";
import { gitEnvironment } from "./git-environment.ts";
import type { Mirror } from "./mirrors.ts";
import { firstPushes } from "./tables.ts";

export type FirstPush = typeof firstPushes.$inferSelect;

export async function noteFirstPush(db: Queryable, push: FirstPush): Promise<void> {
  await db.insert(firstPushes).values(push).onConflictDoNothing();
}

/** One that has arrived also ends the thread's other tries at that name. */
export async function endFirstPush(db: Queryable, { head, ...push }: FirstPush, hasArrived: boolean): Promise<void> {
  if (hasArrived) await saveClaim(db, { ...push, isCreator: true });
  const { threadId, repository, name } = firstPushes;
  await db
    .delete(firstPushes)
    .where(
      and(
        eq(threadId, push.threadId),
        eq(repository, push.repository),
        eq(name, push.name),
        hasArrived ? undefined : eq(firstPushes.head, head),
      ),
    );
}

/** The branch is at the pushed commit, or has gone on from it and is the only one to have it. */
export async function hasArrived(mirror: Mirror, { name, head }: FirstPush): Promise<boolean> {
  if (mirror.branches.get(name) === head) return true;
  const list = ["git", "for-each-ref", "--format=%(refname:lstrip=2)", `--contains=${head}`, "refs/heads"];
  // It fails for a commit that never reached the remote.
  const holders = await runProgram(list, { env: gitEnvironment(mirror.directory) }).catch(() => "");
  return holders.trim() === name;
}

/** Decides the pushes from this thread's machine that were cut off. One whose branch is not there may yet arrive. */
export async function settleFirstPushes({ db }: Hub, { thread, repository, mirror }: GitAccess): Promise<void> {
  const open = await db
    .select(getTableColumns(firstPushes))
    .from(firstPushes)
    .innerJoin(threads, eq(threads.id, firstPushes.threadId))
    .where(and(eq(threads.machineId, thread.machineId), eq(firstPushes.repository, repository.name)));
  for (const push of open)
    if (mirror.branches.has(push.name)) await endFirstPush(db, push, await hasArrived(mirror, push));
}
