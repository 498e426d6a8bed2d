import { randomUUID } from "node:crypto";
import { eq } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { type OwnedPull, pullRequests } from "../../../core/git/tables.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { pickRepository } from "../../../core/projects/repositories.ts";
import { finding } from "../../../core/pull-requests/findings.ts";
import { recordGrant } from "../../../core/pull-requests/grant-merge.ts";
import { useGrant } from "../../../core/pull-requests/merges-job.ts";
import { toCard } from "../../../core/pull-requests/records.ts";
import { findReviews } from "../../../core/pull-requests/start-review.ts";
import { REVIEW_STATES } from "../../../core/pull-requests/tables.ts";
import { inChange } from "../../../core/store/change.ts";
import type { Queryable } from "../../../core/store/database.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { operation, threadId } from "../operation.ts";

const verdict = z.enum(["approved", "changes_requested"]);

const pullRequest = z.object({
  repository: z.string(),
  number: z.number(),
  url: z.string(),
  title: z.string(),
  state: z.enum(["open", "merged", "closed"]),
  isDraft: z.boolean(),
  head: z.string(),
  base: z.string(),
  commit: z.string().describe("The head commit"),
  hasConflict: z.boolean(),
  checksState: z.enum(["none", "running", "passed", "failed"]),
  checks: z.array(
    z.object({
      name: z.string(),
      state: z.enum(["running", "passed", "failed"]),
      isRequired: z.boolean().default(false),
      url: z.string().optional(),
    }),
  ),
  reviewState: verdict.or(z.literal("none")),
  reviewers: z.record(z.string(), verdict),
  reviews: z
    .array(
      z.object({
        headSha: z.string(),
        threadId: z.string(),
        state: z.enum(REVIEW_STATES),
        summary: z.string().nullable(),
        findings: z.array(finding),
      }),
    )
    .describe("The hub's own"),
  fault: z.string().nullable().describe("Why it can no longer be followed"),
});

async function describePull(db: Queryable, pull: OwnedPull): Promise<z.input<typeof pullRequest>> {
  const { checks: checksState, review: reviewState } = toCard(pull);
  return { ...pull, commit: pull.headSha, checksState, reviewState, reviews: await findReviews(db, pull) };
}

export const pullRequestOperations = {
  "pullRequests.list": operation("member", "List a thread's pull requests, with their checks, reviews and conflicts")
    .input(z.strictObject({ threadId }))
    .output(z.object({ pullRequests: z.array(pullRequest) }))
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      const pulls = await hub.db
        .select()
        .from(pullRequests)
        .where(eq(pullRequests.threadId, id))
        .orderBy(pullRequests.createdAt);
      return { pullRequests: await Promise.all(pulls.map((pull) => describePull(hub.db, pull))) };
    }),

  "pullRequests.merge": operation(
    "member",
    "The Merge button: grant and merge a pull request at the commit that you saw",
  )
    .input(
      z.strictObject({
        threadId,
        repository: z.string().max(300).optional(),
        number: z.int32().positive(),
        commit: z.string().regex(/^[\da-f]{40}$/, "must be the head commit's full id, as pullRequests.list gives it"),
      }),
    )
    .output(z.object({ outcome: z.enum(["merged", "queued"]), message: z.string() }))
    .handler(async ({ input: { number, commit, ...input }, context: { hub, user } }) => {
      const thread = await requireThread(hub.db, user, input.threadId);
      const { name } = pickRepository(await requireProject(hub.db, user, thread.projectId), input.repository);
      const asked = { key: randomUUID(), repository: name, number, headSha: commit, threadId: thread.id };
      const grant = await inChange(hub, (change) =>
        recordGrant(change, user, { ...asked, grantedAt: hub.clock.now(), dueAt: null }),
      );
      const { outcome, message } = await useGrant(hub, grant as NonNullable<typeof grant>);
      if (outcome === "merged" || outcome === "queued") return { outcome, message };
      throw new Refusal(outcome === "forbidden" ? "FORBIDDEN" : "CONFLICT", message);
    }),
};
