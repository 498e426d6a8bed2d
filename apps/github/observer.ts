import { MINUTE_MS } from "../../core/clock.ts";
import { orIfRefused } from "../../core/errors.ts";
import type { SeenPull } from "../../core/git/code-host.ts";
import { type Check, isFailed, isSameRun } from "../../core/pull-requests/checks.ts";
import type { Explain } from "../../core/pull-requests/describe-news.ts";
import type { Observer } from "../../core/pull-requests/looks-job.ts";
import { untoldFailures } from "../../core/pull-requests/plan-look.ts";
import { getThread } from "../../core/threads/get-thread.ts";
import { threadMasker } from "../../core/variables/thread-masker.ts";
import type { GitHub } from "./connection.ts";
import { explainCheck } from "./explain-failure.ts";
import { pollingMs } from "./pace.ts";
import { type ReadCheck, readChecksOn, readPullChecks } from "./read-checks.ts";
import { readPull } from "./read-pull.ts";

/** Further failures are only named. The agent can ask for their logs. */
const MAX_EXPLAINED = 5;
const LOG_CHARACTERS = 6000;

async function explainFailures(
  github: GitHub,
  threadId: string,
  { repository, base }: SeenPull,
  failures: ReadCheck[],
): Promise<Explain> {
  const { hub } = github;
  const masker = await threadMasker(hub, hub.db, await getThread(hub.db, threadId));
  const explained = failures
    .toSorted((a, b) => Number(b.check.isRequired) - Number(a.check.isRequired))
    .slice(0, MAX_EXPLAINED);
  const [onBase = [], ...texts] = await Promise.all([
    readChecksOn(github, repository, base).catch(orIfRefused("NOT_FOUND", "BAD_REQUEST")),
    ...explained.map((failure) => explainCheck(github, masker, repository, failure, LOG_CHARACTERS)),
  ]);
  return (failure: Check) => {
    const failsOnBase = onBase.some(({ check }) => check.name === failure.name && isFailed(check));
    const note =
      failsOnBase && `The same check also fails on the base branch, ${base}, so this change may not be the cause.`;
    return [note, texts[explained.findIndex(({ check }) => isSameRun(check, failure))]].filter(Boolean).join("\n");
  };
}

export function createObserver(github: GitHub): Observer {
  return {
    async observe(known, wants) {
      if (!wants.isUrgent) (await github.access(known.repository, "observe")).allowance.requireRoom();
      const pull = await readPull(github, known);
      if (!wants.checks || pull.state !== "open") return { pull };
      const { read, missing } = await readPullChecks(github, pull);
      const all = read.map(({ check }) => check);
      const looksGreen = all.length > 0 && all.every(({ state }) => state === "passed");
      const isNews = !known.isGreenTold || known.headSha !== pull.headSha;
      const hasMoreToCome = looksGreen && isNews && read.some(({ suiteStatus }) => suiteStatus === "in_progress");
      const inUnendedSuites = read.flatMap(({ check, suiteStatus = "completed" }) =>
        suiteStatus === "completed" ? [] : check,
      );
      const seen = { pull, checks: { all, missing, hasMoreToCome, inUnendedSuites } };
      const untold = untoldFailures(known, seen);
      const failures = read.filter(({ check }) => untold.includes(check));
      return failures.length > 0
        ? { ...seen, explain: await explainFailures(github, known.threadId, pull, failures) }
        : seen;
    },
    async intervalMs(isChecking) {
      const pollMs = await pollingMs(github);
      if (pollMs) return isChecking ? pollMs : 4 * pollMs;
      return isChecking ? 2 * MINUTE_MS : 10 * MINUTE_MS;
    },
  };
}
