import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { findPull, isPull } from "../../core/pull-requests/records.ts";
import { scheduleLooks } from "../../core/pull-requests/schedule-looks.ts";
import { findReviewMode, findReviews } from "../../core/pull-requests/start-review.ts";
import type { Intake } from "../../core/wakes/intake.ts";
import { PLATFORM } from "../../handlers/github/address.ts";
import { account } from "../../handlers/github/objects.ts";
import {
  commentObject,
  inlineObject,
  issueObject,
  type Remark,
  remarkKey,
  reviewObject,
} from "../../handlers/github/remarks.ts";
import type { GitHub } from "./connection.ts";
import { listReviews } from "./discussion.ts";
import { findKept } from "./kept-remarks.ts";
import { fetchPull } from "./read-pull.ts";
import { toDelivery } from "./receive.ts";

/** Starts the key of a delivery that a poll made. */
export const POLLED = "polled:";
/** GitHub may list something a moment after the time that it gives it. */
const OVERLAP_MS = 10 * SECOND_MS;

interface Found {
  name: string;
  remark: Remark;
  payload: object;
}

const numberIn = (url: string): number => Number(url.slice(url.lastIndexOf("/") + 1));

/**
 * Stores what has been said in a repository since `since` as the deliveries that its webhooks would have been, and
 * gives the time to go on from. That stays the same while nothing happens, so the next poll's answers are all 304.
 */
export async function pollRepository(github: GitHub, store: Intake, repository: string, since: Date): Promise<Date> {
  const { hub } = github;
  const { octokit, owner, repo, allowance } = await github.access(repository, "observe");
  allowance.requireRoom();
  const query = { owner, repo, since: since.toISOString(), sort: "updated", direction: "asc", per_page: 100 } as const;
  const issues = await octokit.paginate(octokit.issues.listForRepo, { ...query, state: "all" });
  // Whatever is said moves the time of its issue, so a quiet repository takes one call.
  if (issues.length === 0) return since;
  const byNumber = new Map(issues.map((issue) => [issue.number, issue]));
  const comments = await octokit.paginate(octokit.issues.listCommentsForRepo, query);
  const deliver = (key: string, name: string, sender: unknown, payload: object) => {
    const body = JSON.stringify({ ...payload, sender, repository: { full_name: `${owner}/${repo}` } });
    return store(PLATFORM, toDelivery(`${POLLED}${key}`, name, body));
  };

  const found: Found[] = [];
  const isReviewed = (await findReviewMode(hub.db, repository)) !== "off";
  for (const issue of byNumber.values()) {
    const { number } = issue;
    const on = (name: string, action: string, remark: Remark, said: object) =>
      found.push({ name, remark, payload: { action, issue, ...said } });
    for (const comment of comments.filter(({ issue_url }) => numberIn(issue_url) === number))
      on("issue_comment", "created", commentObject.parse(comment), { comment });
    if (!issue.pull_request) {
      on("issues", "opened", issueObject.parse(issue).description, {});
      continue;
    }
    const name = { repository, number };
    const { reviews, inline } = await listReviews(github, name);
    for (const comment of inline) {
      // It keeps the time at which it was drafted, though nobody could see it until its review was submitted.
      const submittedAt = reviews.find(({ id }) => id === comment.pull_request_review_id)?.submitted_at;
      const dated = inlineObject.parse({ ...comment, created_at: submittedAt ?? comment.created_at });
      on("pull_request_review_comment", "created", dated, { comment });
    }
    for (const review of reviews) on("pull_request_review", "submitted", reviewObject.parse(review), { review });

    const owned = await findPull(hub.db, name);
    if (owned && owned.state !== "merged") await scheduleLooks(hub, isPull(name));
    if (!isReviewed || issue.state !== "open") continue;
    const { data: pull_request, seen } = await fetchPull(github, name);
    const isNewHead = !(await findReviews(hub.db, name)).some(({ headSha }) => headSha === seen.headSha);
    // The list does not say who pushed. Its author stands in, whose access decides as it would for their own push.
    if (isNewHead && !seen.isDraft)
      await deliver(`${repository}#${number}@${seen.headSha}`, "pull_request", account.parse(issue.user), {
        action: "synchronize",
        pull_request,
      });
  }

  const recent = found.filter(({ remark }) => remark.createdAt && remark.createdAt >= since);
  const kept = await findKept(
    hub,
    repository,
    recent.map(({ remark }) => remark),
  );
  recent.sort((a, b) => Number(a.remark.createdAt) - Number(b.remark.createdAt));
  for (const { name, remark, payload } of recent) {
    if (!kept(remark)?.isDelivered && !(await github.isOwn(remark.author)))
      await deliver(remarkKey(repository, remark), name, remark.author, payload);
  }
  const latestMs = Math.max(...issues.map(({ updated_at }) => Date.parse(updated_at)));
  const isSettled = hub.clock.now().getTime() - latestMs > MINUTE_MS;
  return new Date(Math.max(since.getTime(), isSettled ? latestMs + SECOND_MS : latestMs - OVERLAP_MS));
}
