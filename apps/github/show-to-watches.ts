import { z } from "zod";
import type { Hub } from "../../core/hub.ts";
import { type PullName, pullKey } from "../../core/pull-requests/names.ts";
import { findKnownRepository } from "../../core/pull-requests/renames.ts";
import type { Delivery } from "../../core/wakes/tables.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { isWatched, offerToWatches } from "../../core/watches/offer.ts";
import { findMention } from "../../handlers/find-mention.ts";
import { isBot } from "../../handlers/github/objects.ts";
import { type Envelope, envelope } from "../../handlers/github/read-event.ts";
import { describeSighting } from "../../handlers/github/sighting.ts";
import type { GitHub } from "./connection.ts";
import { findListeners } from "./venue.ts";

/** The sender of these is whoever pushed, which may be the hub, but it is CI that speaks. */
const FROM_CI = ["check_run", "check_suite", "status", "workflow_run"];
const REMARKS = ["issue_comment.created", "pull_request_review.submitted", "pull_request_review_comment.created"];

const ciRun = z.object({
  pull_requests: z.array(z.object({ number: z.number(), base: z.object({ repo: z.object({ id: z.number() }) }) })),
});
const issueOfPull = z.object({ pull_request: z.object({}) });

/** The issues and pull requests that a delivery is about. CI also lists those from its branch into other repositories. */
function numbersIn(name: string, payload: Envelope): number[] {
  const subject = payload.issue ?? payload.pull_request;
  if (subject) return [subject.number];
  const listed = ciRun.safeParse(payload[name]).data?.pull_requests ?? [];
  return listed.filter(({ base }) => base.repo.id === payload.repository?.id).map(({ number }) => number);
}

/**
 * The thread that hears a remark without any watch, or that has been muted to it. A plain comment on an issue wakes no
 * thread, so there a watch is the way to wait for one.
 */
async function findListener(hub: Hub, name: PullName, isPullOrMention: boolean): Promise<string | undefined> {
  const { conversation, threadId } = await findListeners(hub.db, name);
  return isPullOrMention || conversation?.isMuted ? threadId : undefined;
}

/** Offers a delivery to watches and automations. Of an outsider they learn what was done, and not what was said. */
export async function showToWatches(
  github: GitHub,
  delivery: Delivery,
  payload: Record<string, unknown>,
  outcome: WakeOutcome,
): Promise<WakeOutcome> {
  const { hub } = github;
  const [name = ""] = delivery.event.split(".");
  const common = envelope.parse(payload);
  const isFromCi = FROM_CI.includes(name);
  const known =
    common.repository && (await findKnownRepository(hub.db, common.repository.full_name, common.repository.id));
  if (!known || (!isFromCi && (await github.isOwn(common.sender)))) return outcome;

  const { event, identity, facts, words, author, isAside } = describeSighting(
    name,
    payload,
    common,
    hub.config.ROUSE_HANDLE,
  );
  if (isAside) return outcome;
  const subjects = numbersIn(name, common).map((number) => ({ repository: known.name, number }));
  const targets = [known.name, ...subjects.map(pullKey)];
  const sighting = { kind: "github", targets, event, key: identity ?? delivery.key } as const;
  // Asked first, so that a repository which nobody watches costs no call to GitHub.
  if (!(await isWatched(hub, sighting))) return outcome;
  const isShown = words && (isFromCi || (!isBot(author) && (await github.couldWrite(known.name, author.login))));
  const isPull = Boolean(common.pull_request) || issueOfPull.safeParse(payload.issue).success;
  const isPullOrMention = isPull || findMention(words, hub.config.ROUSE_HANDLE).isMentioned;
  // What outsiders and most bots say reaches no thread by itself. A review's later parts find its message there already.
  const isHeard = isShown || outcome.decision !== "ignore" || outcome.messageId !== undefined;
  const [remarkedOn] = REMARKS.includes(event) && isHeard ? subjects : [];
  const count = await offerToWatches(hub, {
    ...sighting,
    ownThreadId: remarkedOn && (await findListener(hub, remarkedOn, isPullOrMention)),
    text: `${subjects.map(pullKey).join(", ") || known.name}: ${facts}${isShown ? `\n${words}` : ""}`,
  });
  return count > 0 && outcome.decision === "ignore"
    ? { ...outcome, decision: "control", reason: `Shown to ${count} watches. ${outcome.reason}` }
    : outcome;
}
