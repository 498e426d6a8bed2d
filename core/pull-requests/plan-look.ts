import { MINUTE_MS, SECOND_MS } from "../clock.ts";
import type { SeenPull } from "../git/code-host.ts";
import type { OwnedPull } from "../git/tables.ts";
import { type Check, changedChecks, isFailed, isRunning, isSameRun } from "./checks.ts";

/** Failures this close together are one wake, and green waits this long for a check that starts late. */
export const BATCH_MS = 2 * SECOND_MS;
export const MAX_RED_ROUNDS = 5;
/** With no sign of CI by then the waiting ends. A check that starts later is still followed. */
const NO_CI_MS = 15 * SECOND_MS;
/** A required check may never start, for one whose path filter this change does not match. */
const REQUIRED_CHECK_MS = 10 * MINUTE_MS;
/** How long after a push the code host may still report the head before it. */
const HEAD_LAG_MS = 30 * SECOND_MS;
const MAX_UNCLEAR_LOOKS = 5;

export interface SeenChecks {
  all: Check[];
  /** Required checks that have not started. */
  missing: string[];
  /** A workflow is between two of its jobs. */
  hasMoreToCome: boolean;
  /** Those whose workflow is still running. */
  inUnendedSuites: Check[];
}

export interface Seen {
  pull: SeenPull;
  /** Unset if they were not asked for. */
  checks?: SeenChecks;
}

export type PullNews =
  | { type: "merged" | "conflict" }
  | { type: "passed"; checks: SeenChecks }
  | { type: "rerunnable"; failures: Check[] }
  /** `asks` is the round at which the thread stops trying, and `held` any after it. */
  | { type: "failed"; failures: Check[]; checks: SeenChecks; round: "tries" | "asks" | "held" };

export interface Plan {
  pull: OwnedPull;
  news: PullNews[];
  /** Set if something is about to be known, and cannot wait for the usual timer. */
  lookInMs?: number;
  recheckInMs?: number;
}

/** What a new head commit changes. Results count only for the head. */
export function atNewHead(pull: Pick<OwnedPull, "headSha"> | undefined, headSha: string, headSince: Date, now: Date) {
  const results = {
    checks: [],
    toldFailures: [],
    awaitedReruns: [],
    isGreenTold: false,
    hasConflict: false,
    unclearLooks: 0,
  };
  const previousSha = pull?.headSha ?? null;
  return { ...results, headSha, previousSha, isInherited: false, headSince, checksChangedAt: now, isChecking: true };
}

export function untoldFailures(pull: OwnedPull, { pull: { headSha }, checks }: Seen): Check[] {
  const told = pull.headSha === headSha ? pull.toldFailures : [];
  return checks?.all.filter((check) => isFailed(check) && !told.some((known) => isSameRun(known, check))) ?? [];
}

function planConflict(plan: Plan, hasConflict: boolean | undefined): void {
  const { pull } = plan;
  if (hasConflict === undefined) {
    if (pull.unclearLooks < MAX_UNCLEAR_LOOKS) plan.recheckInMs = 2 ** pull.unclearLooks * SECOND_MS;
    pull.unclearLooks++;
    return;
  }
  if (hasConflict && !pull.isConflictTold) plan.news.push({ type: "conflict" });
  // Green was held back by the conflict, or by not knowing.
  if (!hasConflict && pull.hasConflict) plan.lookInMs = 0;
  Object.assign(pull, { hasConflict, isConflictTold: hasConflict, unclearLooks: 0 });
  if (hasConflict) pull.isChecking = false;
}

function planFailures(plan: Plan, failures: Check[], checks: SeenChecks, now: Date, lastPersonAt: Date): void {
  const { pull } = plan;
  const replaced = pull.toldFailures.filter((told) => !checks.all.some((check) => isSameRun(told, check)));
  const isRerun = failures.some(({ name }) => replaced.some((told) => told.name === name));
  const isNewRound = pull.toldFailures.length === 0 || isRerun;
  const wasAnswered = pull.redRounds >= MAX_RED_ROUNDS && lastPersonAt > (pull.lastRedAt ?? now);
  pull.redRounds = (wasAnswered ? 0 : pull.redRounds) + Number(isNewRound);
  const asks = isNewRound && pull.redRounds === MAX_RED_ROUNDS;
  const round = asks ? "asks" : pull.redRounds >= MAX_RED_ROUNDS ? "held" : "tries";
  pull.toldFailures = checks.all.filter(isFailed).map(({ id, slot, name }) => ({ id, slot, name }));
  if (round !== "held") pull.lastRedAt = now;
  pull.isGreenTold = false;
  plan.news.push({ type: "failed", failures, checks, round });
}

function planReruns({ pull, news }: Plan, { all, inUnendedSuites }: SeenChecks): void {
  const awaited = all.filter((check) => isFailed(check) && pull.awaitedReruns.includes(check.slot));
  const failures = awaited.filter((check) => !inUnendedSuites.includes(check));
  pull.awaitedReruns = awaited.filter((check) => !failures.includes(check)).map(({ slot }) => slot);
  if (failures.length > 0) news.push({ type: "rerunnable", failures });
}

function planWaiting(plan: Plan, checks: SeenChecks, now: Date): void {
  const { pull } = plan;

  const patienceMs = checks.missing.length > 0 ? REQUIRED_CHECK_MS : checks.all.length > 0 ? BATCH_MS : NO_CI_MS;
  const leftMs = pull.isInherited ? 0 : pull.checksChangedAt.getTime() + patienceMs - now.getTime();
  const table: [applies: boolean, isChecking: boolean, lookInMs?: number][] = [
    [pull.hasConflict, false],
    [checks.all.some(isRunning) || checks.hasMoreToCome || pull.awaitedReruns.length > 0, true],
    [checks.all.some(isFailed) || pull.isGreenTold, false],
    [leftMs > 0, true, leftMs],
    [checks.all.length === 0, false],
    // A pull request with a conflict runs few checks or none, and so can look green.
    [plan.recheckInMs !== undefined, true, plan.recheckInMs],
  ];
  const row = table.find(([applies]) => applies);
  pull.isChecking = row?.[1] ?? false;
  plan.lookInMs = row?.[2];
  if (row) return;
  Object.assign(pull, { isGreenTold: true, redRounds: 0 });
  plan.news.push({ type: "passed", checks });
}

/** Compares what the code host says with what is on record: the new record, and what the thread has yet to be told. */
export function planLook(before: OwnedPull, seen: Seen, now: Date, lastPersonAt: Date): Plan {
  const { title, base, state, isDraft, url, headSha, hasConflict, updatedAt } = seen.pull;
  if (before.state === "merged") return { pull: before, news: [] };
  const isLagging = headSha === before.previousSha && now.getTime() - before.headSince.getTime() < HEAD_LAG_MS;
  if (isLagging && state === "open") return { pull: before, news: [], lookInMs: BATCH_MS };

  const isNewHead = headSha !== before.headSha;
  const changedAt = updatedAt < now ? updatedAt : now;
  const head = isNewHead
    ? atNewHead(before, headSha, changedAt, now)
    : base !== before.base && { headSince: changedAt };
  const plan: Plan = { pull: { ...before, title, base, state, isDraft, url, ...head }, news: [] };
  if (state !== "open") {
    Object.assign(plan.pull, { isChecking: false, hasConflict: false });
    return { ...plan, news: state === "merged" ? [{ type: "merged" }] : [] };
  }
  planConflict(plan, hasConflict);
  const { checks } = seen;
  if (!checks) return isNewHead ? { ...plan, lookInMs: 0 } : plan;

  const failures = untoldFailures(before, seen);
  if (changedChecks(plan.pull.checks, checks.all).length > 0) plan.pull.checksChangedAt = now;
  plan.pull.checks = checks.all;
  if (failures.length > 0) planFailures(plan, failures, checks, now, lastPersonAt);
  planReruns(plan, checks);
  planWaiting(plan, checks, now);
  return plan;
}
