import { and, eq } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { recordAudit } from "../audit/record-audit.ts";
import { SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { pullRequests } from "../git/tables.ts";
import { post } from "../outbox/post.ts";
import { getProject } from "../projects/find-project.ts";
import { pickRepository } from "../projects/repositories.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import type { MergeEvent, Verdict } from "../wakes/wake-event.ts";
import { fullLabel, type PullName, pullKey, shortLabel } from "./names.ts";
import { findPull } from "./records.ts";
import { type MergeGrant, mergeGrants } from "./tables.ts";

export const MERGES_QUEUE = "merges";
/** GitHub's times are whole seconds, and no two clocks agree. */
const CLOCK_SLACK_MS = 2 * SECOND_MS;

export const cameAfter = (change: Date, grantedAt: Date): boolean =>
  change.getTime() > grantedAt.getTime() + CLOCK_SLACK_MS;

export const hasMoved = (pull: PullName): string =>
  `${fullLabel(pull)} has changed since you asked, so nothing was merged. Look at it again, then ask again.`;

type NewGrant = PullName &
  Pick<MergeGrant, "key" | "grantedAt"> &
  Partial<Pick<MergeGrant, "headSha" | "threadId" | "replyTo" | "dueAt">>;

/** Writes a person's grant, unless their act has one. Whether they may merge is checked before it is used. */
export async function recordGrant(change: Change, user: User, grant: NewGrant): Promise<MergeGrant | undefined> {
  const { hub, tx } = change;
  const owned = await findPull(tx, grant);
  // A message that was delivered late must not cover a commit or a base that its author never saw.
  if (!grant.headSha && owned && cameAfter(owned.headSince, grant.grantedAt))
    throw new Refusal("CONFLICT", hasMoved(grant));
  const headSha = grant.headSha ?? owned?.headSha;
  const [row] = await tx
    .insert(mergeGrants)
    .values({ dueAt: hub.clock.now(), ...grant, headSha, base: owned?.base, pullKey: pullKey(grant), userId: user.id })
    .onConflictDoNothing()
    .returning();
  if (row?.dueAt) change.afterCommit(() => hub.doorbell.ring(MERGES_QUEUE, row.key));
  return row;
}

async function choosePull({ tx }: Change, thread: Thread, named: MergeEvent["pullRequest"]): Promise<PullName> {
  const open = await tx
    .select({ repository: pullRequests.repository, number: pullRequests.number })
    .from(pullRequests)
    .where(and(eq(pullRequests.threadId, thread.id), eq(pullRequests.state, "open")));
  const [match, another] = open.filter(({ number }) => number === (named?.number ?? number));
  if (match && !another && !named?.repository) return match;
  if (named) {
    const project = await getProject(tx, thread.projectId);
    return { repository: pickRepository(project, named.repository).name, number: named.number };
  }
  if (!match) throw new Refusal("NOT_FOUND", `${thread.code} has no open pull request to merge.`);
  const choices = open.map((pull) => `\`!merge ${shortLabel(pull)}\``).join(", ");
  throw new Refusal("BAD_REQUEST", `${thread.code} has several open pull requests. Send one of: ${choices}`);
}

/** Runs once for each act, with the thread locked if there is one. */
export async function grantMerge(
  change: Change,
  where: Thread | PullName,
  user: User,
  event: MergeEvent,
): Promise<Verdict> {
  const { key, replyTo, headSha } = event;
  const threadId = "id" in where ? where.id : undefined;
  try {
    const pull = "id" in where ? await choosePull(change, where, event.pullRequest) : where;
    const grantedAt = new Date(event.sentAtMicros / 1000);
    const grant = await recordGrant(change, user, { ...pull, key, headSha, threadId, replyTo, grantedAt });
    if (!grant) return { decision: "ignore", reason: "This message has had its grant" };
    await recordAudit(change, user, "pullRequests.merge", { ...pull, headSha: grant.headSha });
    return { decision: "control", reason: `${user.name} asked to merge ${fullLabel(pull)}` };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    if (replyTo) await post(change, replyTo, { type: "notice", markdown: error.message }, threadId);
    return { decision: "ignore", reason: error.message };
  }
}
