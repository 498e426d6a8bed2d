import { and, eq, sql } from "drizzle-orm";
import { fromNow, HOUR_MS, MINUTE_MS, SECOND_MS } from "../clock.ts";
import { describeError, Refusal, RetryLater } from "../errors.ts";
import { type OwnedPull, pullRequests } from "../git/tables.ts";
import type { Hub } from "../hub.ts";
import { type Change, inChange } from "../store/change.ts";
import { dueRows, type Job } from "../store/jobs.ts";
import { retryDelayMs } from "../store/retry-delay.ts";
import { answerCauses, findPendingCauses, NOTHING_NEW } from "./answer-causes.ts";
import { changedChecks, isRunning, withCheck } from "./checks.ts";
import type { Explain } from "./describe-news.ts";
import { retryGrants } from "./merges-job.ts";
import { fullLabel } from "./names.ts";
import { BATCH_MS, planLook, type Seen } from "./plan-look.ts";
import { lockPull, reportRest, savePull } from "./records.ts";
import { earliest, LOOKS_QUEUE, ringForLook } from "./schedule-looks.ts";
import { tellNews, tellOwner } from "./tell-owner.ts";

const HOLD_MS = 90 * SECOND_MS;
const BACKOFF = { firstMs: SECOND_MS, longestMs: 5 * MINUTE_MS };

/** How the hub finds out about a pull request. */
export interface Observer {
  /** `isUrgent` is false for what can wait until the code host's rate limit has room. */
  observe(pull: OwnedPull, wants: { checks: boolean; isUrgent: boolean }): Promise<Seen & { explain?: Explain }>;
  /** How long to leave one when nothing is heard of it. */
  intervalMs(isChecking: boolean): Promise<number>;
}

const isDue = (hub: Hub) =>
  sql`coalesce(${pullRequests.heldUntil}, least(${pullRequests.lookAt}, ${pullRequests.recheckAt})) <= ${hub.clock.now().toISOString()}`;

interface Look {
  claimed: OwnedPull;
  /** It asks for the checks too. */
  isFull: boolean;
  /** A delivery waits for what it finds. */
  isUrgent: boolean;
}

/** Clears the times that this look answers, so that any which are set when it ends were asked for meanwhile. */
function claim(hub: Hub, key: string): Promise<Look | undefined> {
  return hub.db.transaction(async (tx) => {
    const isThis = eq(pullRequests.key, key);
    const [pull] = await tx
      .select()
      .from(pullRequests)
      .where(and(isThis, isDue(hub)))
      .for("update");
    if (!pull) return undefined;
    const isFull = pull.heldUntil !== null || (pull.lookAt !== null && pull.lookAt <= hub.clock.now());
    const held = { heldUntil: fromNow(hub.clock, HOLD_MS), looks: pull.looks + 1, recheckAt: null };
    await tx
      .update(pullRequests)
      .set({ ...held, lookAt: isFull ? null : pull.lookAt })
      .where(isThis);
    return { claimed: { ...pull, looks: held.looks }, isFull, isUrgent: isFull && pull.causes.length > 0 };
  });
}

async function look(hub: Hub, observer: Observer, { claimed, isFull, isUrgent }: Look): Promise<void> {
  const seen = await observer.observe(claimed, { checks: isFull, isUrgent });
  const [busyMs, restingMs] = await Promise.all([observer.intervalMs(true), observer.intervalMs(false)]);
  await inChange(hub, async (change) => {
    const { pull: before, thread } = (await lockPull(change, claimed)) ?? {};
    if (!thread || before?.looks !== claimed.looks) return;
    // What was delivered during the look may be newer than what it saw.
    const meanwhile = before.headSha === seen.pull.headSha ? changedChecks(claimed.checks, before.checks) : [];
    const unseen = meanwhile.filter(isRunning);
    const checks = seen.checks && { ...seen.checks, all: unseen.reduce(withCheck, seen.checks.all) };
    const { pull, news, ...plan } = planLook(before, { ...seen, checks }, hub.clock.now(), thread.lastPersonAt);
    const merged = checks ? meanwhile.reduce(withCheck, pull.checks) : pull.checks;
    const hasJustEnded = pull.checks.some(isRunning) && !merged.some(isRunning);

    const after = (delayMs?: number) =>
      delayMs === undefined || pull.state !== "open" ? null : fromNow(hub.clock, delayMs);
    const pending = await findPendingCauses(change, pull.causes);
    const soon = after(hasJustEnded || pending.length > 0 ? BATCH_MS : plan.lookInMs);
    const lookAt = earliest(pull.lookAt, soon, after(pull.isChecking ? busyMs : restingMs));
    const recheckAt = earliest(pull.recheckAt, after(plan.recheckInMs));
    const nextAt = earliest(lookAt, recheckAt);
    // A look that found nothing leaves the answer to one that follows at once.
    const isAnswered = news.length > 0 || !nextAt || nextAt > fromNow(hub.clock, BATCH_MS);
    const answered = isAnswered ? (news.length > 0 ? pull : claimed).causes.filter((id) => !pending.includes(id)) : [];
    const causes = pull.causes.filter((id) => !answered.includes(id));
    const isInherited = pull.isInherited && (!isFull || plan.recheckInMs !== undefined);
    await savePull(change, {
      ...pull,
      isInherited,
      checks: merged,
      lookAt,
      recheckAt,
      causes,
      heldUntil: null,
      fault: null,
    });
    const outcomes = await tellNews(change, thread, pull, news, (check) => seen.explain?.(check));
    if (before.isChecking && !pull.isChecking) await reportRest(change, thread.id);
    if (answered.length > 0) await answerCauses(change, pull, answered, outcomes);
    const hasNewResults = changedChecks(before.checks, pull.checks).some((check) => !isRunning(check));
    if (hasNewResults || before.isDraft !== pull.isDraft) await retryGrants(hub, pull.headSha, change.tx);
    change.afterCommit(() => ringForLook(hub, pull.key, nextAt));
  });
}

async function afterFailure(change: Change, { claimed, isUrgent }: Look, error: unknown): Promise<void> {
  const { clock } = change.hub;
  const { pull } = (await lockPull(change, claimed)) ?? {};
  if (pull?.looks !== claimed.looks) return;
  // A hold would also stop the urgent looks that this one has made way for.
  if (error instanceof RetryLater && !isUrgent)
    return savePull(change, { ...pull, heldUntil: null, lookAt: earliest(pull.lookAt, fromNow(clock, error.delayMs)) });
  if (!(error instanceof Refusal)) {
    const unclearLooks = pull.unclearLooks + 1;
    const heldUntil = fromNow(clock, retryDelayMs(BACKOFF, unclearLooks, error));
    return savePull(change, { ...pull, heldUntil, unclearLooks });
  }
  const fault = describeError(error);
  const lookAt = earliest(pull.lookAt, pull.state === "open" ? fromNow(clock, HOUR_MS) : null);
  await savePull(change, { ...pull, fault, lookAt, heldUntil: null, causes: [] });
  const reaction = { mode: "context", reason: fault } as const;
  const text = `${fullLabel(pull)} can no longer be followed. ${fault}`;
  const outcome = pull.fault ? { ...NOTHING_NEW, reason: fault } : await tellOwner(change, pull, text, { reaction });
  await answerCauses(change, pull, pull.causes, [outcome]);
  if (!pull.fault) await reportRest(change, pull.threadId);
}

/** Looks at owned pull requests, when something was heard of them and on a timer. */
export function looksJob(observer: Observer): Job {
  return {
    queue: LOOKS_QUEUE,
    concurrency: 8,
    async run(hub, key) {
      const due = await claim(hub, key);
      if (!due) return;
      await look(hub, observer, due).catch((err) => {
        hub.log.warn({ err, key }, "A pull request could not be looked at");
        return inChange(hub, (change) => afterFailure(change, due, err));
      });
    },
    findDue: dueRows(pullRequests.key, isDue, { version: pullRequests.looks }),
  };
}
