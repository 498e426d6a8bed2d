import { Refusal } from "../../core/errors.ts";
import type { Address } from "../../core/outbox/outgoing.ts";
import { post } from "../../core/outbox/post.ts";
import { storableText } from "../../core/secrets/storable.ts";
import { inChange } from "../../core/store/change.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import type { Verdict, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { describeGuidance } from "../../handlers/linear/describe-issue.ts";
import { findRequest } from "../../handlers/linear/find-request.ts";
import { linearConversation } from "../../handlers/linear/names.ts";
import { issueIdOf, type LinearIssue, rootCommentIdOf, type SessionEvent } from "../../handlers/linear/payloads.ts";
import { hearPrompt, hearRequest } from "../../handlers/linear/utterance.ts";
import { createActivity } from "./activities.ts";
import type { LinearConnection } from "./connection.ts";
import { findLinearConversation, findSessionAddress, isTurnRunning, saveLinearConversation } from "./conversations.ts";
import { readComment, readIssue } from "./issues.ts";
import { findObjection, passOn } from "./pass-on.ts";
import { linearGuidance, linearSessions } from "./tables.ts";

/** A session that hears nothing more looks busy, and then broken. */
async function turnDown({ api }: LinearConnection, sessionId: string, verdict: Verdict): Promise<Verdict> {
  const body = `Nothing was started: ${verdict.reason}`;
  await createActivity(api, sessionId, `${sessionId}:refusal`, { type: "error", body });
  return verdict;
}

function attachSession(
  { hub }: LinearConnection,
  event: SessionEvent,
  address: Address,
  issue: LinearIssue,
  awaitsStart: boolean,
) {
  const { id } = event.agentSession;
  return hub.db.transaction(async (tx) => {
    if (await findSessionAddress(tx, "id", id)) return;
    await saveLinearConversation(tx, address, { sessionId: id, awaitsStart, linkedUrls: [] });
    await tx.insert(linearSessions).values({ id, rootCommentId: rootCommentIdOf(event), conversationId: address.id });
    const guidance = { teamId: issue.team.id, text: storableText(hub.masker, describeGuidance(event.guidance ?? [])) };
    await tx
      .insert(linearGuidance)
      .values(guidance)
      .onConflictDoUpdate({ target: linearGuidance.teamId, set: guidance });
  });
}

async function takeUp(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  const { hub, api, directory } = linear;
  const { id, creatorId = event.agentSession.creator?.id } = event.agentSession;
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

  const rootId = request?.parentId ?? request?.id ?? rootCommentIdOf(event) ?? id;
  const address = (await findSessionAddress(hub.db, "rootCommentId", rootId)) ?? linearConversation(issueId, rootId);
  await attachSession(linear, event, address, issue, heard.isDelegation ?? false);
  const outcome = await passOn(linear, heard, address, issue);
  const { hasCommented } = (await findLinearConversation(hub.db, address)) ?? {};
  if (hasCommented && ["ignore", "park"].includes(outcome.decision) && !(await isTurnRunning(hub.db, address))) {
    await saveLinearConversation(hub.db, address, { hasCommented: false });
    await inChange(hub, (change) => post(change, address, { type: "notice", markdown: "Answered in a comment." }));
  }
  return outcome;
}

export function onSessionCreated(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  return takeUp(linear, event).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
    return turnDown(linear, event.agentSession.id, { decision: "ignore", reason: error.message });
  });
}

export async function onSessionPrompted(linear: LinearConnection, event: SessionEvent): Promise<WakeOutcome> {
  const { hub, api, directory } = linear;
  const { agentSession: session, agentActivity: activity, createdAt } = event;
  if (!activity) return { decision: "ignore", reason: "A prompt with no activity" };
  const address = await findSessionAddress(hub.db, "id", session.id);
  if (!address) return { decision: "park", reason: "The hub has not taken this session up" };

  const isStop = activity.signal === "stop";
  const source = activity.sourceCommentId && !isStop ? await readComment(api, activity.sourceCommentId) : undefined;
  const heard = hearPrompt({ createdAt, ...activity }, source, await directory.bot());
  if ("decision" in heard) return heard;
  await saveLinearConversation(hub.db, address, { sessionId: session.id });
  // Whatever is said in a session is meant for the agent, so it may start the thread that is not there yet.
  const isMention = heard.isMention || !(await findConversation(hub.db, address))?.threadId;
  return passOn(linear, { ...heard, isMention }, address);
}
