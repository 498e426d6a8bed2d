import { findCommander } from "../../core/access/people.ts";
import { type Address, isAmong } from "../../core/outbox/outgoing.ts";
import { post } from "../../core/outbox/post.ts";
import { inChange } from "../../core/store/change.ts";
import { hasMessage } from "../../core/threads/has-message.ts";
import { turnDestinations } from "../../core/threads/progress.ts";
import { findConversation, releaseParked } from "../../core/wakes/conversations.ts";
import type { Conversation } from "../../core/wakes/tables.ts";
import { wakeWithin } from "../../core/wakes/wake.ts";
import { notAllowed, type Verdict, type WakeOutcome } from "../../core/wakes/wake-event.ts";
import type { Surroundings } from "../../handlers/directives-to-wakes.ts";
import { linearThreadOf } from "../../handlers/linear/names.ts";
import type { LinearIssue } from "../../handlers/linear/payloads.ts";
import { readLinearText } from "../../handlers/linear/read-text.ts";
import { toLinearWakes, toThreadStart, type Utterance } from "../../handlers/linear/utterance.ts";
import type { LinearConnection } from "./connection.ts";
import { findLinearConversation, saveLinearConversation } from "./conversations.ts";
import { fetchUploads } from "./files.ts";
import { addGuidance } from "./guidance.ts";
import { readComment, readIssue } from "./issues.ts";
import { issueLane } from "./receive.ts";

/** Why nothing is to be fetched or done for this person, if that is so. */
export async function findObjection(
  { hub, directory }: LinearConnection,
  userId: string,
): Promise<Verdict | undefined> {
  const person = await directory.person(userId);
  if (await inChange(hub, (change) => findCommander(change, person))) return undefined;
  return notAllowed(person);
}

export const WITHDRAWN: Verdict = { decision: "ignore", reason: "The comment was withdrawn while it waited" };

/**
 * What waited for its project may have been edited or deleted since. That delivery is behind this one, and would come
 * too late for the turn that this sets off.
 */
async function asItReadsNow(
  { hub, api, directory }: LinearConnection,
  heard: Utterance,
  conversation: Conversation | undefined,
): Promise<Utterance | undefined> {
  const mayHaveWaited = conversation?.requestKeptUntil && conversation.requestKeptUntil > hub.clock.now();
  if (!heard.commentId || !mayHaveWaited) return heard;
  const comment = await readComment(api, heard.commentId);
  const read = comment && readLinearText(comment.body, await directory.bot());
  return read && !read.isAside ? { ...heard, text: read.text } : undefined;
}

/** The issue, if this may start a thread, and the files that come with it. */
async function gather(
  linear: LinearConnection,
  heard: Utterance,
  address: Address,
  conversation: Conversation | undefined,
  given: LinearIssue | undefined,
) {
  const { hub, api, directory } = linear;
  const bot = await directory.bot();
  const threadId = conversation?.threadId;
  const isCopy = threadId && (await hasMessage(hub.db, threadId, heard.key));
  if (isCopy) return { around: { handle: bot.handle }, issue: given };

  const isFirst = heard.isNew || (heard.isMention && !threadId);
  const issue = given ?? (isFirst ? await readIssue(api, linearThreadOf(address).issueId) : undefined);
  const start = issue && isFirst ? toThreadStart(heard, issue, bot) : heard.isMention ? {} : undefined;
  const earlier = start?.earlier ?? [];
  const files = await fetchUploads(linear, [heard.text, ...earlier.map(({ text }) => text)]);
  // A fresh start leaves the old thread's comments behind, but not the issue.
  const context = threadId && heard.isNew ? earlier.filter(({ sentAtMicros }) => sentAtMicros === 0) : undefined;
  return { around: { handle: bot.handle, start, context, ...files } satisfies Surroundings, issue };
}

/** Wakes a conversation's thread with the words of someone to whom there is no objection. `known` spares a request. */
export async function passOn(
  linear: LinearConnection,
  delivered: Utterance,
  address: Address,
  known?: LinearIssue,
): Promise<WakeOutcome> {
  const [person, conversation] = await Promise.all([
    linear.directory.person(delivered.authorId),
    findConversation(linear.hub.db, address),
  ]);
  const heard = await asItReadsNow(linear, delivered, conversation);
  if (!heard) return WITHDRAWN;
  const { around, issue } = await gather(linear, heard, address, conversation, known);

  return inChange(linear.hub, async (change) => {
    const { handledKey, sessionId } = (await findLinearConversation(change.tx, address)) ?? {};
    let outcome: WakeOutcome = { decision: "ignore", reason: "The hub has already dealt with this message" };
    for (const event of toLinearWakes(heard, address, person, around)) {
      if (event.key === handledKey) continue;
      outcome = await wakeWithin(change, event);
      const isUnrecorded = outcome.decision !== "park" && !outcome.thread;
      await saveLinearConversation(change.tx, address, isUnrecorded ? { handledKey: event.key } : {});
    }
    // A turn says for itself that it has stopped. With none that speaks here, the session would wait for ever.
    const { decision, thread } = outcome;
    const speaksHere = thread && thread.openTurn !== null && isAmong(turnDestinations(thread), address);
    const hadNoTurn = decision === "park" || (decision === "stop" && !speaksHere);
    if (sessionId && heard.control === "stop" && hadNoTurn) {
      await post(change, address, { type: "notice", outcome: "stopped", markdown: "Stopped." });
      return { ...outcome, decision: "stop" };
    }
    if (thread && issue) await addGuidance(change, thread.id, issue.team.id);
    // The core releases what waits in a conversation's lane, and here the lane is the issue's.
    if (outcome.decision !== "park") await releaseParked(change, issueLane(linearThreadOf(address).issueId));
    return outcome;
  });
}
