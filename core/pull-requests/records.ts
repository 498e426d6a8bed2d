import { and, eq, like, type SQL, sql } from "drizzle-orm";
import { type OwnedPull, pullRequests } from "../git/tables.ts";
import type { PullRequestCard } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { postProgress } from "../threads/progress.ts";
import { entries, messages, type Thread } from "../threads/tables.ts";
import { readEntries } from "../threads/transcript.ts";
import { announceChange, lockThread } from "../threads/update-thread.ts";
import { beginWait, endWait } from "../threads/waits.ts";
import { findThreadPlaces } from "../wakes/conversations.ts";
import { isFailed } from "./checks.ts";
import { type PullName, pullKey, shortLabel } from "./names.ts";
import { reviews } from "./tables.ts";

export const isPull = (name: PullName): SQL => eq(pullRequests.key, pullKey(name));

export const isOpenIn = (repository: string): SQL =>
  sql`lower(${pullRequests.repository}) = ${repository.toLowerCase()} and ${pullRequests.state} = 'open'`;

export async function findPull(db: Queryable, name: PullName): Promise<OwnedPull | undefined> {
  const [pull] = await db.select().from(pullRequests).where(isPull(name));
  return pull;
}

/** Locks the owner first, as everything else that touches a thread does. */
export async function lockPull(
  { tx }: Change,
  name: PullName,
): Promise<{ pull: OwnedPull; thread: Thread } | undefined> {
  for (let known = await findPull(tx, name); known; ) {
    const thread = await lockThread(tx, known.threadId);
    [known] = await tx.select().from(pullRequests).where(isPull(name)).for("update");
    if (known?.threadId === thread.id) return { pull: known, thread };
  }
  return undefined;
}

export function toCard(pull: OwnedPull): PullRequestCard {
  const { repository, number, url, title, headSha, hasConflict } = pull;
  const verdicts = Object.values(pull.reviewers);
  const checks: [applies: boolean, state: PullRequestCard["checks"]][] = [
    [pull.checks.some(isFailed), "failed"],
    [pull.isChecking, "running"],
    [pull.isGreenTold && !hasConflict, "passed"],
  ];
  return {
    type: "pull_request",
    ...{ repository, number, url, title, headSha, hasConflict },
    state: pull.state === "open" && pull.isDraft ? "draft" : pull.state,
    checks: checks.find(([applies]) => applies)?.[1] ?? "none",
    review: verdicts.includes("changes_requested") ? "changes_requested" : (verdicts[0] ?? "none"),
  };
}

/** Makes a thread's waits agree with a pull request. One that it no longer owns keeps it waiting for nothing. */
export async function updateWaits(change: Change, pull: OwnedPull, threadId = pull.threadId): Promise<void> {
  const { tx } = change;
  const isFollowed = threadId === pull.threadId && pull.state === "open" && !pull.fault;
  const running = await tx.$count(reviews, and(eq(reviews.pullKey, pull.key), sql`${reviews.endedAt} is null`));
  for (const [kind, isOutstanding] of Object.entries({ checks: pull.isChecking, review: running > 0 })) {
    const wait = { kind, key: pull.key, label: `Waiting on ${shortLabel(pull)} ${kind}` };
    await (isFollowed && isOutstanding ? beginWait(tx, threadId, wait) : endWait(tx, threadId, kind, pull.key));
  }
  announceChange(change, threadId);
}

/** Writes a locked pull request's record, and has its owner's status and cards follow. */
export async function savePull(change: Change, given: OwnedPull): Promise<void> {
  const pull = storable(change.hub.masker, given);
  const card = toCard(pull);
  await change.tx
    .update(pullRequests)
    .set({ ...pull, card })
    .where(isPull(pull));
  await updateWaits(change, pull);
  if (JSON.stringify(card) === JSON.stringify(pull.card)) return;
  for (const place of await findThreadPlaces(change, pull.threadId)) await post(change, place, card, pull.threadId);
}

/** Whether the last turn was stopped, or the timers and commands that it left behind were, as a note then says. */
async function wasStopped(db: Queryable, { id, lastTurn }: Thread): Promise<boolean> {
  const [ending] = await readEntries(db, id, lastTurn, { matching: eq(entries.type, "turn_ended") });
  if (ending?.type === "turn_ended" && ending.outcome === "stopped") return true;
  const isNote = and(eq(messages.threadId, id), sql`${messages.state} = 'unread'`, like(messages.key, "stopped:%"));
  return (await db.$count(messages, isNote)) > 0;
}

/** After a wait has ended: if no turn follows, the status that said "Waiting on" is brought up to date here. */
export async function reportRest(change: Change, threadId: string): Promise<void> {
  const thread = await lockThread(change.tx, threadId);
  const isAtRest = thread.openTurn === null && !thread.isDue && !thread.isPaused && thread.failure === null;
  if (isAtRest && thread.lastTurn > 0)
    await postProgress(change, thread, (await wasStopped(change.tx, thread)) ? "stopped" : "finished");
}
