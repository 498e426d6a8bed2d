import type { PlatformPerson } from "../../core/access/people.ts";
import type { Address } from "../../core/outbox/outgoing.ts";
import type { ThreadStart, Verdict, WakeEvent } from "../../core/wakes/wake-event.ts";
import { type Surroundings, toWakeEvents } from "../directives-to-wakes.ts";
import { readDelegation, toEarlierMessages } from "./describe-issue.ts";
import { isPlaceholder } from "./find-request.ts";
import { linearMessageKey, linearMicros } from "./names.ts";
import { authorIdOf, creatorIdOf, type LinearComment, type LinearIssue, type SessionEvent } from "./payloads.ts";
import { type LinearBot, type LinearText, readLinearText } from "./read-text.ts";
import { isFromElsewhere } from "./standing.ts";

/** What someone said or did, whether it came as a comment, a delegation or a prompt in a session. */
export interface Utterance extends LinearText {
  key: string;
  authorId: string;
  sentAtMicros: number;
  commentId?: string;
  isDelegation?: boolean;
}

export function hearComment(comment: LinearComment, bot: LinearBot): Utterance | Verdict {
  const read = readLinearText(comment.body, bot);
  const authorId = authorIdOf(comment) ?? "";
  const table: [applies: boolean, reason: string][] = [
    [authorId === bot.id, "The hub's own comment"],
    [!authorId || isFromElsewhere(comment), "Comments from integrations, or synced from elsewhere, command nothing"],
    [isPlaceholder(comment.body), "Linear's placeholder for a session"],
    [read.isAside, "An aside is not read"],
    [!comment.body.trim(), "It says nothing"],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  if (reason) return { decision: "ignore", reason };
  const { id, createdAt } = comment;
  return { ...read, key: linearMessageKey(id), authorId, sentAtMicros: linearMicros(createdAt), commentId: id };
}

/** The request that began a session, which counts as a mention however it is worded. */
export function hearRequest(
  event: SessionEvent,
  request: LinearComment | undefined,
  issue: LinearIssue,
  bot: LinearBot,
): Utterance | Verdict {
  const { id, createdAt = event.createdAt } = event.agentSession;
  const authorId = creatorIdOf(event) ?? "";
  if (request) {
    const heard = hearComment({ ...request, userId: authorIdOf(request) ?? authorId }, bot);
    // Someone else's comment is not the creator's to direct with, nor theirs to be named in.
    if ("decision" in heard || heard.authorId === authorId) return { ...heard, isMention: true };
  }
  const sentAtMicros = linearMicros(createdAt);
  return {
    ...readDelegation(issue),
    key: linearMessageKey(id),
    authorId,
    sentAtMicros,
    isMention: true,
    isDelegation: true,
  };
}

/** `source` is the comment that the prompt was typed as, if Linear still has it. */
export function hearPrompt(
  activity: NonNullable<SessionEvent["agentActivity"]> & { createdAt: string },
  source: LinearComment | undefined,
  bot: LinearBot,
): Utterance | Verdict {
  const { id, createdAt, userId, signal, sourceCommentId, content } = activity;
  // A stop goes by its own id, or a comment that came with it would make it look like a repeat.
  const said = signal === "stop" ? { id, body: "!stop" } : { id: sourceCommentId ?? id, body: content.body };
  const heard = hearComment({ createdAt, ...source, ...said, userId }, bot);
  return said.id === id && "key" in heard ? { ...heard, commentId: undefined } : heard;
}

export function toThreadStart(heard: Utterance, issue: LinearIssue, bot: LinearBot): ThreadStart {
  const { sentAtMicros, isDelegation = false } = heard;
  return {
    title: issue.title,
    places: [issue.team.id, issue.team.key],
    isPrivate: ["private", "restricted"].includes(issue.team.visibility ?? ""),
    earlier: toEarlierMessages(issue, { sentAtMicros, isDelegation }, bot),
  };
}

export function toLinearWakes(
  heard: Utterance,
  conversation: Address,
  person: PlatformPerson,
  around: Surroundings,
): WakeEvent[] {
  const { key, sentAtMicros, commentId: messageRef } = heard;
  const act = { key, target: { conversation }, source: "linear", author: { person }, sentAtMicros, messageRef };
  return toWakeEvents(heard, { ...act, replyTo: conversation }, around);
}
