import { and, eq, or, sql } from "drizzle-orm";
import { pullRequests } from "../../core/git/tables.ts";
import { isRunning } from "../../core/pull-requests/checks.ts";
import { retryGrants } from "../../core/pull-requests/merges-job.ts";
import { noteCheck } from "../../core/pull-requests/note-check.ts";
import { noteDequeue } from "../../core/pull-requests/note-dequeue.ts";
import { BATCH_MS } from "../../core/pull-requests/plan-look.ts";
import { isOpenIn } from "../../core/pull-requests/records.ts";
import { findKnownRepository, recordRename } from "../../core/pull-requests/renames.ts";
import { scheduleLooks, scheduleRechecks } from "../../core/pull-requests/schedule-looks.ts";
import { noteBranchMoved } from "../../core/snapshots/schedule.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import type { Verdict, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { toSeenPull } from "../../handlers/github/objects.ts";
import { envelope, type GitHubEvent } from "../../handlers/github/read-event.ts";
import type { GitHub } from "./connection.ts";
import { onPull } from "./on-pull.ts";
import { onRemark } from "./on-remark.ts";
import { onStrayEvent } from "./on-stray-event.ts";
import { batched, ignored } from "./verdicts.ts";

const NOT_A_HEAD = ignored("The commit is not the head of a pull request that a thread owns");

async function onAccessChanged(github: GitHub, names: string[] | undefined): Promise<Verdict> {
  const { hub } = github;
  github.forgetTokens();
  const known = await Promise.all((names ?? []).map((name) => findKnownRepository(hub.db, name)));
  const listed = or(sql`false`, ...known.map((repository) => repository && isOpenIn(repository.name)));
  const count = await scheduleLooks(hub, names ? listed : eq(pullRequests.state, "open"));
  return { decision: "control", reason: `The app's access changed: ${count} pull requests are looked at again` };
}

export async function onEvent(
  github: GitHub,
  delivery: Delivery,
  event: GitHubEvent,
  payload: object,
): Promise<WakeOutcome> {
  const { hub } = github;
  const { repository: named, sender } = envelope.parse(payload);
  if (event.type === "access_changed") return onAccessChanged(github, event.names);
  if (!named) return ignored("The payload names no repository");
  if (event.type === "renamed") {
    await recordRename(hub.db, event.formerName, named.full_name, named.id);
    github.forgetTokens();
    return { decision: "control", reason: `${event.formerName} is now ${named.full_name}` };
  }
  const repository = await findKnownRepository(hub.db, named.full_name, named.id);
  if (!repository) return onStrayEvent(github, named.full_name, event);
  switch (event.type) {
    case "remark":
      return onRemark(github, repository, event, sender, delivery);
    case "pull":
      return onPull(github, repository, event, sender, delivery);
    case "dequeued":
      return noteDequeue(hub, toSeenPull(repository.name, event.pull, hub.clock.now()), event.reason, delivery);
    case "check": {
      if (!isRunning(event.check)) await retryGrants(hub, event.sha);
      const { thread, isDecisive } = await noteCheck(hub, repository.name, event.sha, event.check, delivery.id);
      if (!thread) return NOT_A_HEAD;
      const reason = isRunning(event.check) ? "A check started" : "A check passed, and others are still running";
      return { ...(isDecisive ? batched("The checks") : ignored(reason)), thread };
    }
    case "suite_ended": {
      // While any check runs, its own end brings the look.
      const hasNoneRunning = sql`not ${pullRequests.checks} @> '[{"state": "running"}]'`;
      const isWaiting = and(
        isOpenIn(repository.name),
        eq(pullRequests.headSha, event.sha),
        or(
          and(eq(pullRequests.isGreenTold, false), hasNoneRunning),
          sql`cardinality(${pullRequests.awaitedReruns}) > 0`,
        ),
      );
      return (await scheduleLooks(hub, isWaiting, BATCH_MS, delivery.id)) > 0
        ? batched("The checks")
        : ignored("No pull request was waiting for only this suite");
    }
    case "push": {
      await noteBranchMoved(hub, repository.name, event.branch);
      const count = await scheduleRechecks(hub, repository.name, event.branch, delivery.id);
      return count > 0
        ? batched(`The ${count} pull requests into ${event.branch}`)
        : ignored(`No thread owns a pull request into ${event.branch}`);
    }
  }
}
