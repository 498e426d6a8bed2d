import type { WebClient } from "@slack/web-api";
import type { Hub } from "../../core/hub.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import { wake } from "../../core/wakes/wake.ts";
import type { EarlierMessage, WakeOutcome } from "../../core/wakes/wake-event.ts";
import { hearMessage, toEarlierMessages, toWakeEvent } from "../../handlers/slack/handle-message.ts";
import { type SlackMessageEvent, slackConversation, slackMessage } from "../../handlers/slack/slack-message.ts";
import type { SlackDirectory } from "./directory.ts";
import { readReplies } from "./history.ts";

const MAX_EARLIER_MESSAGES = 100;

export interface SlackConnection {
  hub: Hub;
  client: WebClient;
  directory: SlackDirectory;
}

async function fetchEarlier(
  { client, directory }: SlackConnection,
  event: SlackMessageEvent,
): Promise<EarlierMessage[]> {
  if (!event.thread_ts) return [];
  const [first, ...rest] = await readReplies(client, { channel: event.channel, ts: event.thread_ts, latest: event.ts });
  const messages = [first, ...rest.slice(-MAX_EARLIER_MESSAGES)].flatMap(
    (reply) => slackMessage.safeParse(reply).data ?? [],
  );
  const named = messages.map(async (message) => ({
    ...message,
    authorName: message.user ? (await directory.person(message.user)).name : (message.username ?? "a bot"),
  }));
  return toEarlierMessages(event, await Promise.all(named), await directory.bot());
}

/** Fetches what the handler needs to know of a message, and no more, and wakes its thread. */
export async function onMessage(slack: SlackConnection, event: SlackMessageEvent): Promise<WakeOutcome> {
  const { hub, directory } = slack;
  const bot = await directory.bot();
  const heard = hearMessage(event, bot);
  if ("decision" in heard) return heard;

  const conversation = event.thread_ts ? await findConversation(hub.db, slackConversation(event)) : undefined;
  if (!conversation && !heard.asksForAgent)
    return { decision: "park", reason: "Nobody has asked for the agent in this conversation" };
  const [person, earlier] = await Promise.all([
    directory.person(heard.authorId),
    heard.asksForAgent && !conversation?.threadId ? fetchEarlier(slack, event) : [],
  ]);
  return wake(hub, toWakeEvent(heard, person, earlier, bot));
}
