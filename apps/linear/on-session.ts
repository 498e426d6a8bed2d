import { and, eq } from "drizzle-orm";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { Address } from "../../core/outbox/outgoing.ts";
import { post } from "../../core/outbox/post.ts";
import { inChange } from "../../core/store/change.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import { deliveries } from "../../core/wakes/tables.ts";
import type { Verdict, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { findRequest } from "../../handlers/linear/find-request.ts";
import { creatorIdOf, issueIdOf, rootCommentIdOf, type SessionEvent } from "../../handlers/linear/payloads.ts";
import { ANSWERED_IN_COMMENT } from "../../handlers/linear/to-activity.ts";
import { hearPrompt, hearRequest } from "../../handlers/linear/utterance.ts";
import { createActivity } from "./activities.ts";
import type { LinearConnection } from "./connection.ts";
import {
  attachSession,
  findCommentsAddress,
  findLinearConversation,
  findSessionAddress,
  isTurnRunning,
  saveLinearConversation,
} from "./conversations.ts";
import { keepGuidance } from "./guidance.ts";
import { readComment, readIssue } from "./issues.ts";
import { findObjection, passOn, WITHDRAWN } from "./pass-on.ts";

const rootOf = (event: SessionEvent): string => rootCommentIdOf(event) ?? event.agentSession.id;

/** A session that hears nothing more looks busy, and then broken. `about` is the id of what is turned down. */
async function turnDown({ api }: LinearConnection, sessionId: string, verdict: Verdict, about = sessionId) {
  const body = `Nothing was started: ${verdict.reason}`;
  await createActivity(api, sessionId, `${about}:refusal`, { type: "error", body });
  return verdict;
}

async function takeUp(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  const { hub, api, directory } = linear;
  const { id } = event.agentSession;
  const creatorId = creatorIdOf(event);
  const issueId = issueIdOf(event);
  if (!issueId) return turnDown(linear, id, { decision: "ignore", reason: "The agent works only on issues" });
  if (!creatorId) return turnDown(linear, id, { decision: "ignore", reason: "No person asked for this" });
  const objection = await findObjection(linear, creatorId);
  if (objection) return turnDown(linear, id, objection);

  // Linear gives a new session ten seconds. This is sent from here, since the outbox has no address for it yet.
  const greeted = createActivity(api, id, id, { type: "thought", body: "On it." }).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const [bot, issue] = await Promise.all([directory.bot(), readIssue(api, issueId), greeted]).finally(() => greeted);
  const request = findRequest(event, issue.comments, bot);
  const heard = hearRequest(event, request, issue, bot);
  if ("decision" in heard) return turnDown(linear, id, heard);

  const address = await findCommentsAddress(hub.db, issueId, request?.parentId ?? request?.id ?? rootOf(event));
  await inChange(hub, async (change) => {
    const isNew = await attachSession(change.tx, event, address, heard.isDelegation);
    if (isNew) await keepGuidance(change, issue.team.id, event);
  });
  const outcome = await passOn(linear, heard, address, issue);
  const isShutOut = outcome.decision === "ignore" && outcome.thread && !outcome.messageId;
  if (isShutOut || outcome === WITHDRAWN) return turnDown(linear, id, outcome);
  const { hasCommented } = (await findLinearConversation(hub.db, address)) ?? {};
  if (hasCommented && ["ignore", "park"].includes(outcome.decision) && !(await isTurnRunning(hub.db, address))) {
    await saveLinearConversation(hub.db, address, { hasCommented: false });
    await inChange(hub, (change) => post(change, address, ANSWERED_IN_COMMENT));
  }
  return outcome;
}

export function onSessionCreated(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  return takeUp(linear, event).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return turnDown(linear, event.agentSession.id, { decision: "ignore", reason: error.message });
  });
}

/** The conversation of a session whose beginning started nothing, which a member can still take up by replying. */
async function findTurnedDown({ db }: Hub, event: SessionEvent): Promise<Address | undefined> {
  const issueId = issueIdOf(event);
  const beginning = eq(deliveries.key, `AgentSessionEvent.created:${event.agentSession.id}`);
  const isHandled = and(eq(deliveries.platform, "linear"), beginning, eq(deliveries.state, "done"));
  const hasBegun = issueId && (await db.$count(deliveries, isHandled)) > 0;
  return hasBegun ? findCommentsAddress(db, issueId, rootOf(event)) : undefined;
}

export async function onSessionPrompted(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  const { hub, api, directory } = linear;
  const { agentSession: session, agentActivity: activity, createdAt } = event;
  if (!activity) return { decision: "ignore", reason: "A prompt with no activity" };
  const address = (await findSessionAddress(hub.db, "id", session.id)) ?? (await findTurnedDown(hub, event));
  if (!address) return { decision: "park", reason: "The hub has not taken this session up" };

  const isStop = activity.signal === "stop";
  const source = activity.sourceCommentId && !isStop ? await readComment(api, activity.sourceCommentId) : undefined;
  const heard = hearPrompt({ createdAt, ...activity }, source, await directory.bot());
  if ("decision" in heard) return heard;
  const objection = await findObjection(linear, heard.authorId);
  if (objection)
    return (await isTurnRunning(hub.db, address)) ? objection : turnDown(linear, session.id, objection, activity.id);
  await hub.db.transaction(async (tx) => {
    await attachSession(tx, event, address);
    await saveLinearConversation(tx, address, { sessionId: session.id });
  });
  // Whatever is said in a session is meant for the agent, so it may start the thread that is not there yet.
  const isMention = heard.isMention || !(await findConversation(hub.db, address))?.threadId;
  return passOn(linear, { ...heard, isMention }, address);
}
