import type { PlatformPerson } from "../../core/access/people.ts";
import { isDirectMessage } from "../../core/threads/audience.ts";
import type { PersonsAct, Verdict } from "../../core/wakes/wake-event.ts";
import { type ReadMessage, readMessage } from "./read-message.ts";
import {
  isOwn,
  type SlackBot,
  type SlackMessageEvent,
  slackConversation,
  slackMessageKey,
  slackMicros,
} from "./slack-message.ts";

const SPOKEN_SUBTYPES = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];

export interface HeardMessage extends ReadMessage {
  event: SlackMessageEvent;
  /** A user's id, or a bot's where there is no user. */
  authorId: string;
  /** A mention or a direct message, either of which may start a thread. */
  asksForAgent: boolean;
}

function isAddressed(event: SlackMessageEvent, { isMention }: ReadMessage): boolean {
  return isMention || event.type === "app_mention" || isDirectMessage(event.channel);
}

/** An aside that its author has probably written as a request. */
export function isAsideBySlip(event: SlackMessageEvent, bot: SlackBot): boolean {
  if (event.bot_id) return false;
  const read = readMessage(event, bot);
  return isAddressed(event, read) && /^aside from\b/i.test(read.directives.text);
}

/** Reads a message, unless it is one that the agent must never see. */
export function hearMessage(event: SlackMessageEvent, bot: SlackBot): HeardMessage | Verdict {
  const read = readMessage(event, bot);
  const { text, control, isNew, isAside } = read.directives;
  const authorId = event.user ?? event.bot_id ?? "";
  const asksForAgent = isAddressed(event, read);
  const saysSomething = text || control || isNew || read.shown.length > 0 || read.files.length > 0;
  const table: [applies: boolean, reason: string][] = [
    [!SPOKEN_SUBTYPES.includes(event.subtype) || !authorId, `Not something that someone said (${event.subtype})`],
    [isOwn(event, bot), "The hub's own message"],
    [isAside, "An aside"],
    [!asksForAgent && !saysSomething, "It says nothing"],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  return reason ? { decision: "ignore", reason } : { ...read, event, authorId, asksForAgent };
}

/** One that means exactly one message event, and needs nothing downloaded. */
export function isPlainReply({ event, asksForAgent, files, directives }: HeardMessage): boolean {
  const { control, merge, isNew } = directives;
  return Boolean(event.thread_ts) && !asksForAgent && files.length === 0 && !control && !merge && !isNew;
}

export function toAct(event: SlackMessageEvent, person: PlatformPerson): PersonsAct {
  const conversation = slackConversation(event);
  return {
    key: slackMessageKey(event.channel, event.ts),
    target: { conversation },
    source: "slack",
    // An app that posts under a person's name is still an app.
    author: { person: event.bot_id ? { ...person, standing: "bot" } : person },
    sentAtMicros: slackMicros(event.ts),
    replyTo: conversation,
    messageRef: event.ts,
  };
}
