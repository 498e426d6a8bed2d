import type { PlatformPerson } from "../../core/access/people.ts";
import type { EarlierMessage, Verdict, WakeEvent } from "../../core/wakes/wake-event.ts";
import type { Directives } from "../directives.ts";
import { readSlackText } from "./read-text.ts";
import {
  type SlackBot,
  type SlackMessage,
  type SlackMessageEvent,
  slackConversation,
  slackMessageKey,
  slackMicros,
} from "./slack-message.ts";

const SPOKEN_SUBTYPES = [undefined, "file_share", "thread_broadcast", "me_message", "bot_message"];

export interface HeardMessage extends Directives {
  event: SlackMessageEvent;
  /** A user's id, or a bot's where there is no user. */
  authorId: string;
  /** A mention or a direct message, either of which may start a thread. */
  asksForAgent: boolean;
}

const isOwn = (message: SlackMessage, bot: SlackBot): boolean =>
  message.user === bot.userId || message.bot_id === bot.botId;

/** All that can be decided without asking Slack anything. */
export function hearMessage(event: SlackMessageEvent, bot: SlackBot): HeardMessage | Verdict {
  const directives = readSlackText(event.text, bot);
  const authorId = event.user ?? event.bot_id ?? "";
  const isMention = event.type === "app_mention" || new RegExp(`<@${bot.userId}[|>]`).test(event.text);
  const asksForAgent = isMention || event.channel_type === "im";
  const table: [applies: boolean, reason: string][] = [
    [!SPOKEN_SUBTYPES.includes(event.subtype) || !authorId, `Not something that someone said (${event.subtype})`],
    [isOwn(event, bot), "The hub's own message"],
    [directives.isAside, "An aside"],
    [!asksForAgent && !event.thread_ts, "Not addressed to the agent"],
    [!asksForAgent && !directives.text && !directives.control, "It says nothing"],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  return reason ? { decision: "ignore", reason } : { ...directives, event, authorId, asksForAgent };
}

/** What was said in a Slack thread before `event`, less what the agent must never see. */
export function toEarlierMessages(
  event: SlackMessageEvent,
  history: (SlackMessage & { authorName: string })[],
  bot: SlackBot,
): EarlierMessage[] {
  return history.flatMap((message) => {
    const { isAside, text } = readSlackText(message.text, bot);
    const sentAtMicros = slackMicros(message.ts);
    if (isAside || !text || isOwn(message, bot) || sentAtMicros >= slackMicros(event.ts)) return [];
    return [{ key: slackMessageKey(event.channel, message.ts), authorName: message.authorName, text, sentAtMicros }];
  });
}

export function toWakeEvent(
  heard: HeardMessage,
  person: PlatformPerson,
  earlier: EarlierMessage[],
  bot: SlackBot,
): WakeEvent {
  const { event, text } = heard;
  const conversation = slackConversation(event);
  const said = {
    key: slackMessageKey(event.channel, event.ts),
    target: { conversation },
    source: "slack",
    author: { person },
    text,
    sentAtMicros: slackMicros(event.ts),
    replyTo: conversation,
    messageRef: event.ts,
  };
  if (heard.control === "stop") return { type: "stop", ...said };
  const start = heard.asksForAgent ? { places: [event.channel], projectKey: heard.projectKey, earlier } : undefined;
  return { type: "message", ...said, text: text || `@${bot.handle}`, delivery: heard.delivery ?? "interrupt", start };
}
