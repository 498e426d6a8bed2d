import { and, eq } from "drizzle-orm";
import { pullRequests } from "../git/tables.ts";
import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { type Check, changedChecks, isFailed, isRunning, withCheck } from "./checks.ts";
import { BATCH_MS } from "./plan-look.ts";
import { isOpenIn, isPull, lockPull, savePull } from "./records.ts";
import { scheduleLooks } from "./schedule-looks.ts";

/**
 * Takes a check's news into the records of the pull requests whose head it ran on. Only a failure, or the last check
 * to finish, has the code host asked, so the calls do not grow with the number of checks.
 */
export async function noteCheck(hub: Hub, repository: string, sha: string, check: Check, deliveryId: number) {
  const pulls = await hub.db
    .select()
    .from(pullRequests)
    .where(and(isOpenIn(repository), eq(pullRequests.headSha, sha)));
  let isDecisive = false;
  let thread: Thread | undefined;
  for (const name of pulls) {
    const needsLook = await inChange(hub, async (change) => {
      const { pull, thread: owner } = (await lockPull(change, name)) ?? {};
      thread = owner;
      if (pull?.headSha !== sha) return false;
      const checks = withCheck(pull.checks, check);
      if (changedChecks(pull.checks, checks).length > 0) {
        const isChecking = !pull.hasConflict && (pull.isChecking || isRunning(check));
        await savePull(change, { ...pull, checks, isChecking, isInherited: false, checksChangedAt: hub.clock.now() });
      }
      return isFailed(check) || !checks.some(isRunning);
    });
    if (needsLook) await scheduleLooks(hub, isPull(name), BATCH_MS, deliveryId);
    isDecisive ||= needsLook;
  }
  return { thread, isDecisive };
}
