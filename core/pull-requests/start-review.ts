import { and, eq } from "drizzle-orm";
import type { SeenPull } from "../git/code-host.ts";
import { quote } from "../machines/shell.ts";
import { checkoutPath } from "../projects/repositories.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { lockName } from "../store/lock-name.ts";
import { createThread } from "../threads/create-thread.ts";
import { stopThread } from "../threads/stop-thread.ts";
import { lockThread } from "../threads/update-thread.ts";
import { addContext } from "../wakes/add-context.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { WakeOutcome } from "../wakes/wake-event.ts";
import { findingHeading } from "./findings.ts";
import { fullLabel, type PullName, pullKey, pullRef, shortLabel, shortSha } from "./names.ts";
import { lockPull, updateWaits } from "./records.ts";
import { type REVIEW_MODES, type Review, reviewSettings, reviews } from "./tables.ts";

export interface ReviewRequest {
  /** The same for every copy of what asked. */
  key: string;
  pull: SeenPull;
  description: string;
  projectId: string;
  /** Whose thread the review is. */
  userId: string;
  /** What a person who asked for it said. Unset: the repository's setting asked. */
  asked?: string;
}

export async function findReviewMode(db: Queryable, repository: string): Promise<(typeof REVIEW_MODES)[number]> {
  const [setting] = await db
    .select()
    .from(reviewSettings)
    .where(eq(reviewSettings.repository, repository.toLowerCase()));
  return setting?.mode ?? "off";
}

export function findReviews(db: Queryable, pull: PullName): Promise<Review[]> {
  return db
    .select()
    .from(reviews)
    .where(eq(reviews.pullKey, pullKey(pull)))
    .orderBy(reviews.createdAt);
}

function brief({ pull, asked }: ReviewRequest, sinceSha: string | undefined): string {
  const whole = `git diff ${quote(`origin/${pull.base}...HEAD`)}`;
  const scope = sinceSha
    ? `It was last reviewed at ${sinceSha}. Cover only what it has changed since (git diff ${sinceSha} HEAD; if that commit is gone, ${whole}), and repeat no earlier finding.`
    : `The change is: ${whole}`;
  return [
    `Review ${fullLabel(pull)}, which is checked out in ${checkoutPath({ name: pull.repository })} at ${pull.headSha}. ${scope}`,
    "Look for what would hurt if it were merged: wrong results, crashes, lost data, security holes, broken callers, and " +
      "behaviour with no test. Read the code around each change, and run it where that settles a doubt. Report only what " +
      "you are sure of, and nothing that is a matter of taste or a linter's job. You cannot push.",
    "Finish by calling submit_review once, also if you found nothing.",
    ...(asked ? [`The person who asked for the review said: ${asked}`] : []),
  ].join("\n\n");
}

/** Starts a review of a pull request's head in a thread of its own, unless there is no call for one. */
export async function startReview(change: Change, request: ReviewRequest): Promise<WakeOutcome> {
  const { hub, tx } = change;
  const { key, pull, asked } = request;
  const { repository, number, headSha } = pull;
  await lockName(tx, `review ${pullKey(pull)}`);
  const earlier = await findReviews(tx, pull);
  const counted = earlier.filter(({ state }) => state !== "failed");
  const mode = asked === undefined ? await findReviewMode(tx, repository) : undefined;
  const table: [applies: boolean, reason: string][] = [
    [earlier.some((review) => review.key === key), "This has had its review"],
    [pull.state !== "open", `${fullLabel(pull)} is ${pull.state}, so it was not reviewed`],
    [counted.some((review) => review.headSha === headSha && !review.endedAt), `${shortSha(headSha)} is being reviewed`],
    [mode === "off", "Reviews are off for this repository"],
    [mode !== undefined && pull.isDraft, "A draft is reviewed only on request"],
    [mode === "once" && counted.length > 0, "It has been reviewed once"],
    [mode !== undefined && counted.some((review) => review.headSha === headSha), "This commit has been reviewed"],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  if (reason) return { decision: "ignore", reason };

  const now = hub.clock.now();
  const owned = await lockPull(change, pull);
  for (const stale of earlier.filter(({ state }) => state === "running")) {
    await stopThread(change, await lockThread(tx, stale.threadId));
    const isStillRunning = and(eq(reviews.key, stale.key), eq(reviews.state, "running"));
    await tx.update(reviews).set({ state: "superseded", endedAt: now }).where(isStillRunning);
  }
  const thread = await createThread(change, {
    projectId: request.projectId,
    ownerId: request.userId,
    title: `Review ${shortLabel(pull)} at ${shortSha(headSha)}`,
    kind: "review",
    trust: pull.isFork ? "outsider" : "review",
    checkout: { repository, ref: pullRef(number), commit: headSha },
  });
  const posted = earlier.filter(({ state }) => state === "posted" || state === "submitted");
  const sinceSha = posted.at(-1)?.headSha === headSha ? undefined : posted.at(-1)?.headSha;
  const row = { key, pullKey: pullKey(pull), repository, number, headSha, sinceSha };
  await tx.insert(reviews).values({ ...row, threadId: thread.id, createdAt: now });
  if (owned) await updateWaits(change, owned.pull);

  const found = posted.flatMap(({ findings }) => findings.map(findingHeading)).join("\n");
  const background = { "pull request": `${pull.title}\n\n${request.description}`, "earlier findings": found };
  const context = Object.entries(background).filter(([, text]) => text);
  const messages = context.map(([key, text]) => ({ key, authorName: key, text, sentAtMicros: 0 }));
  await addContext(change, thread, "github", storable(hub.masker, messages));
  const reaction = { mode: "react", reason: `A review of ${shortSha(headSha)} was started` } as const;
  const text = brief(request, sinceSha);
  const target = { threadId: thread.id };
  return wakeWithin(change, { type: "news", key, target, source: "rouse", text, isInstruction: true, reaction });
}
