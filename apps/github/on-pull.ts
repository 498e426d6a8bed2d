import { and, eq } from "drizzle-orm";
import { findAccount } from "../../core/access/people.ts";
import { users } from "../../core/access/tables.ts";
import type { SeenPull } from "../../core/git/code-host.ts";
import { retryGrants } from "../../core/pull-requests/merges-job.ts";
import { pullKey } from "../../core/pull-requests/names.ts";
import { noteMerge } from "../../core/pull-requests/note-merge.ts";
import { findPull, isPull } from "../../core/pull-requests/records.ts";
import type { KnownRepository } from "../../core/pull-requests/renames.ts";
import { scheduleLooks } from "../../core/pull-requests/schedule-looks.ts";
import { findReviewMode, startReview } from "../../core/pull-requests/start-review.ts";
import { inChange } from "../../core/store/change.ts";
import { only } from "../../core/store/database.ts";
import { getThread } from "../../core/threads/get-thread.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toPerson } from "../../handlers/github/hear-remark.ts";
import { type Account, isBot, toSeenPull } from "../../handlers/github/objects.ts";
import type { GitHubEvent } from "../../handlers/github/read-event.ts";
import type { GitHub } from "./connection.ts";
import { fetchPull } from "./read-pull.ts";
import { batched, ignored } from "./verdicts.ts";

const CALLS_FOR_REVIEW = ["opened", "reopened", "synchronize", "ready_for_review"];
/** Long enough for the delivery's own verdict to be written before the look replaces it. */
const SETTLE_MS = 100;

/** A review belongs with the pull request's thread, else to whoever pushed, else to the first admin. */
async function findSponsor({ hub }: GitHub, repository: KnownRepository, pull: SeenPull, sender: Account) {
  const owned = await findPull(hub.db, pull);
  if (owned) {
    const { projectId, ownerId } = await getThread(hub.db, owned.threadId);
    return { projectId, userId: ownerId };
  }
  const pusher = (await findAccount(hub.db, toPerson(sender)))?.user;
  const admins = hub.db
    .select()
    .from(users)
    .where(and(eq(users.role, "admin"), eq(users.suspended, false)));
  const user = pusher && !pusher.suspended ? pusher : only(await admins.orderBy(users.createdAt).limit(1));
  return { projectId: only(repository.projects).id, userId: user.id };
}

async function reviewIfSet(
  github: GitHub,
  repository: KnownRepository,
  told: SeenPull,
  sender: Account,
): Promise<WakeOutcome | undefined> {
  const { hub } = github;
  if ((await findReviewMode(hub.db, repository.name)) === "off") return undefined;
  const isTrusted = isBot(sender) ? await github.isOwn(sender) : await github.canWrite(repository.name, sender.login);
  if (!isTrusted) return ignored(`${sender.login} has no write access, so a review takes a writer's request`);
  const { data, seen: pull } = await fetchPull(github, told);
  // The push that moved the head has a delivery of its own, and may be an outsider's.
  if (pull.headSha !== told.headSha) return ignored("The head has moved since");
  const request = { key: `${pullKey(pull)}@${pull.headSha}`, pull, description: data.body ?? "" };
  const sponsor = await findSponsor(github, repository, pull, sender);
  return inChange(hub, (change) => startReview(change, { ...request, ...sponsor }));
}

export async function onPull(
  github: GitHub,
  repository: KnownRepository,
  { action, pull: told }: Extract<GitHubEvent, { type: "pull" }>,
  sender: Account,
  delivery: Delivery,
): Promise<WakeOutcome> {
  const { hub } = github;
  const pull = toSeenPull(repository.name, told, hub.clock.now());
  const unowned = ignored("No thread owns the pull request");
  if (pull.state === "merged") return (await noteMerge(hub, pull)) ?? unowned;
  if (action === "ready_for_review") await retryGrants(hub, pull.headSha);
  const review = CALLS_FOR_REVIEW.includes(action) ? await reviewIfSet(github, repository, pull, sender) : undefined;
  if (review && review.decision !== "ignore") {
    await scheduleLooks(hub, isPull(pull));
    return review;
  }
  // Deliveries come in any order, so what changed is asked of GitHub and not taken from the payload.
  const isOwned = (await scheduleLooks(hub, isPull(pull), SETTLE_MS, delivery.id)) > 0;
  return isOwned ? batched("The pull request") : (review ?? unowned);
}
