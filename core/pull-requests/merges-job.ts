import { and, eq, gt, type SQL } from "drizzle-orm";
import { users } from "../access/tables.ts";
import { DAY_MS, fromNow } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { requireCodeHost } from "../git/remote.ts";
import type { Hub } from "../hub.ts";
import { post } from "../outbox/post.ts";
import { type Change, inChange } from "../store/change.ts";
import { only } from "../store/database.ts";
import { dueJob } from "../store/due-job.ts";
import { cameAfter, hasMoved, MERGES_QUEUE } from "./grant-merge.ts";
import { fullLabel, type PullName, pullKey, shortSha } from "./names.ts";
import { BATCH_MS } from "./plan-look.ts";
import { isPull } from "./records.ts";
import { scheduleLooks } from "./schedule-looks.ts";
import { type MergeGrant, mergeGrants } from "./tables.ts";
import { mayWrite } from "./write-access.ts";

const GRANT_MS = DAY_MS;

export interface MergeResult {
  outcome: "merged" | "queued" | "blocked" | "forbidden" | "refused";
  message: string;
  headSha?: string;
  base?: string;
}

const STATES = {
  merged: "used",
  queued: "used",
  blocked: "standing",
  forbidden: "refused",
  refused: "refused",
} as const;

async function attempt(hub: Hub, grant: MergeGrant): Promise<MergeResult> {
  const { repository, number, grantedAt } = grant;
  const codeHost = requireCodeHost(hub, { name: repository });
  const user = only(await hub.db.select().from(users).where(eq(users.id, grant.userId)));
  const label = fullLabel(grant);
  if (!(await mayWrite(hub, user, repository))) {
    const message = `Merging ${label} takes a hub admin, or a linked GitHub account with write access to ${repository}.`;
    return { outcome: "forbidden", message };
  }
  const pull = await codeHost.readPullRequest(repository, number);
  const { headSha, base } = pull;
  const table: [applies: boolean, result: MergeResult][] = [
    [pull.state === "merged", { outcome: "merged", message: `${label} is merged.` }],
    [pull.state === "closed", { outcome: "refused", message: `${label} is closed.` }],
    [
      grantedAt < fromNow(hub.clock, -GRANT_MS),
      { outcome: "refused", message: `The grant for ${label} is over a day old.` },
    ],
    [
      grant.headSha ? grant.headSha !== headSha : cameAfter(pull.updatedAt, grantedAt),
      { outcome: "refused", message: hasMoved(grant) },
    ],
    // Its author can change the base with no write access.
    [grant.base !== null && grant.base !== base, { outcome: "refused", message: hasMoved(grant) }],
  ];
  const early = table.find(([applies]) => applies)?.[1];
  if (early) return early;
  const commit = `${label} at ${shortSha(headSha)}`;
  try {
    const outcome = await codeHost.merge(pull);
    return {
      outcome,
      headSha,
      message: outcome === "merged" ? `Merged ${commit}.` : `${commit} is in the merge queue.`,
    };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `${commit} was not merged. ${error.message}\n\nThe grant stands for a day, for this commit only.`;
    return { outcome: "blocked", headSha, base, message };
  }
}

/** The one way to a merge: checks the grant against the person and the pull request as they are now, and records the result. */
export async function useGrant(hub: Hub, grant: MergeGrant): Promise<MergeResult> {
  const result = await attempt(hub, grant).catch((error): MergeResult => {
    if (!(error instanceof Refusal)) throw error;
    return { outcome: "refused", message: `${fullLabel(grant)} was not merged. ${error.message}` };
  });
  await inChange(hub, async (change) => {
    const changes = { state: STATES[result.outcome], headSha: result.headSha, base: result.base, dueAt: null };
    await change.tx.update(mergeGrants).set(changes).where(eq(mergeGrants.key, grant.key));
    const notice = { type: "notice", markdown: result.message } as const;
    if (grant.replyTo) await post(change, grant.replyTo, notice, grant.threadId ?? undefined);
  });
  await scheduleLooks(hub, isPull(grant), BATCH_MS);
  return result;
}

export const isStandingGrant = (hub: Hub, pull: PullName & { headSha: string }): SQL | undefined =>
  and(
    eq(mergeGrants.pullKey, pullKey(pull)),
    eq(mergeGrants.headSha, pull.headSha),
    eq(mergeGrants.state, "standing"),
    gt(mergeGrants.grantedAt, fromNow(hub.clock, -GRANT_MS)),
  );

/** Tries again a merge that was granted while checks were still running. */
export async function retryGrants({ hub, tx }: Change, pull: PullName & { headSha: string }): Promise<void> {
  await tx.update(mergeGrants).set({ dueAt: hub.clock.now() }).where(isStandingGrant(hub, pull));
}

export const mergesJob = dueJob(MERGES_QUEUE, mergeGrants, useGrant);
