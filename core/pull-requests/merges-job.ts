import { and, eq, gt, inArray, lt, type SQL, sql } from "drizzle-orm";
import { requireUser } from "../access/require-user.ts";
import { DAY_MS, fromNow, MINUTE_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { requireCodeHost } from "../git/remote.ts";
import type { Hub } from "../hub.ts";
import { post } from "../outbox/post.ts";
import { inChange } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { dueJob } from "../store/due-job.ts";
import { cameAfter, hasMoved, MERGES_QUEUE } from "./grant-merge.ts";
import { fullLabel, type PullName, pullKey, shortSha } from "./names.ts";
import { BATCH_MS } from "./plan-look.ts";
import { isPull } from "./records.ts";
import { scheduleLooks } from "./schedule-looks.ts";
import { type MergeGrant, mergeGrants } from "./tables.ts";
import { mayWrite } from "./write-access.ts";

const GRANT_MS = DAY_MS;
/** A standing grant is tried this often when nothing is heard of its commit. */
const RETRY_MS = 5 * MINUTE_MS;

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
  const user = await requireUser(hub.db, grant.userId);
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

function recordResult(hub: Hub, grant: MergeGrant, { outcome, message, headSha, base }: MergeResult): Promise<void> {
  const state = STATES[outcome];
  // A retry that was asked for during this attempt keeps its time.
  const retryAt = sql`least(nullif(${mergeGrants.dueAt}, ${grant.dueAt?.toISOString() ?? null}), ${fromNow(hub.clock, RETRY_MS).toISOString()})`;
  const isEarlier = and(eq(mergeGrants.pullKey, grant.pullKey), lt(mergeGrants.grantedAt, grant.grantedAt));
  return inChange(hub, async (change) => {
    const { count } = await change.tx
      .update(mergeGrants)
      .set({ state, headSha, base, dueAt: state === "standing" ? retryAt : null })
      .where(and(eq(mergeGrants.key, grant.key), inArray(mergeGrants.state, ["new", "standing"])));
    if (count === 0 || state === grant.state) return;
    // One that is in order replaces those before it, which would each report its result again.
    if (state !== "refused")
      await change.tx
        .update(mergeGrants)
        .set({ state: "refused", dueAt: null })
        .where(and(isEarlier, eq(mergeGrants.state, "standing")));
    if (grant.replyTo)
      await post(change, grant.replyTo, { type: "notice", markdown: message }, grant.threadId ?? undefined);
  });
}

/** The one way to a merge: checks the grant against the person and the pull request as they are now, and records the result. */
export async function useGrant(hub: Hub, grant: MergeGrant): Promise<MergeResult> {
  const result = await attempt(hub, grant).catch((error): MergeResult => {
    if (!(error instanceof Refusal)) throw error;
    return { outcome: "refused", message: `${fullLabel(grant)} was not merged. ${error.message}` };
  });
  await recordResult(hub, grant, result);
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

/** Has the standing grants for a commit tried again soon, since what held its merge up may have changed. */
export async function retryGrants(hub: Hub, headSha: string, db: Queryable = hub.db): Promise<void> {
  const dueAt = fromNow(hub.clock, BATCH_MS);
  await db
    .update(mergeGrants)
    .set({ dueAt })
    .where(and(gt(mergeGrants.dueAt, dueAt), eq(mergeGrants.headSha, headSha), eq(mergeGrants.state, "standing")));
}

export const mergesJob = dueJob(MERGES_QUEUE, mergeGrants, useGrant);
