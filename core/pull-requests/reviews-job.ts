import { and, eq, isNull } from "drizzle-orm";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { Address } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { storableText } from "../secrets/storable.ts";
import { type Change, inChange } from "../store/change.ts";
import { dueJob } from "../store/due-job.ts";
import type { Job } from "../store/jobs.ts";
import { threads } from "../threads/tables.ts";
import { concludeReview, REVIEWS_QUEUE } from "./after-turn.ts";
import { describeFinding } from "./findings.ts";
import { fullLabel, type PullName, shortSha } from "./names.ts";
import { lockPull, reportRest, updateWaits } from "./records.ts";
import { type Review, reviews } from "./tables.ts";
import { tellOwner } from "./tell-owner.ts";

/** Where reviews are shown. */
export interface ReviewSurface {
  /** Posts a review once, however often this is called. */
  publish(review: Review): Promise<void>;
  conversationOf(pull: PullName): Address;
}

async function end(change: Change, surface: ReviewSurface, review: Review, failure: string | undefined): Promise<void> {
  const { hub, tx } = change;
  const owned = await lockPull(change, review);
  const result =
    failure === undefined
      ? { state: "posted" as const }
      : { state: "failed" as const, summary: storableText(hub.masker, failure) };
  const { count } = await tx
    .update(reviews)
    .set({ ...result, dueAt: null, endedAt: hub.clock.now() })
    .where(and(eq(reviews.key, review.key), isNull(reviews.endedAt)));
  if (count === 0) return;
  const subject = `The review of ${fullLabel(review)} at ${shortSha(review.headSha)}`;
  const failed = failure !== undefined && `${subject} failed. ${failure}`;
  if (failed) await post(change, surface.conversationOf(review), { type: "notice", markdown: failed }, review.threadId);
  if (!owned) return;
  await updateWaits(change, owned.pull);
  const findings = failed ? [] : review.findings.map(describeFinding);
  const text = failed || [`${subject} has ${findings.length} findings. ${review.summary}`, ...findings].join("\n\n");
  const mode = findings.length > 0 && owned.pull.state === "open" ? "react" : "context";
  await tellOwner(change, owned.pull, text, { reaction: { mode, reason: "The hub's own review" } });
  await reportRest(change, owned.thread.id);
}

/** A review that is stopped while it waits for a worker has no turn whose end would tell of it. */
async function failAbandoned(hub: Hub): Promise<void> {
  const abandoned = await hub.db
    .select({ id: threads.id })
    .from(reviews)
    .innerJoin(threads, eq(threads.id, reviews.threadId))
    .where(
      and(isNull(reviews.endedAt), eq(reviews.state, "running"), eq(threads.isDue, false), isNull(threads.openTurn)),
    );
  for (const { id } of abandoned)
    await inChange(hub, (change) => concludeReview(change, id, { state: "failed", summary: "It was stopped." }));
}

/** Posts each review that has ended, or its failure, and releases the thread that waits on it. */
export function reviewsJob(surface: ReviewSurface): Job {
  const job = dueJob(REVIEWS_QUEUE, reviews, async (hub, review) => {
    const refusalOf = (error: unknown) => (error instanceof Refusal ? describeError(error) : Promise.reject(error));
    const failure =
      review.state === "failed"
        ? (review.summary ?? "")
        : await surface.publish(review).then(() => undefined, refusalOf);
    await inChange(hub, (change) => end(change, surface, review, failure));
  });
  return { ...job, findDue: (hub) => failAbandoned(hub).then(() => job.findDue(hub)) };
}
