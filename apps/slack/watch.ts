import { isDirectMessage } from "../../core/threads/audience.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import { isWatched, offerToWatches } from "../../core/watches/offer.ts";
import type { HeardMessage } from "../../handlers/slack/handle-message.ts";
import { wholeText } from "../../handlers/slack/read-message.ts";
import { slackConversation, slackMessageKey } from "../../handlers/slack/slack-message.ts";
import { unlessRefused } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { authorNameOf } from "./earlier.ts";

export async function isChannelWatched({ hub }: SlackConnection, channel: string): Promise<boolean> {
  return !isDirectMessage(channel) && isWatched(hub, { kind: "slack", targets: [channel] });
}

/** Shows a message to the watches on its channel, less those of its conversation's thread, and says how many. */
export async function offerMessage(
  slack: SlackConnection,
  heard: HeardMessage,
  ownThreadId: string | null | undefined,
): Promise<number> {
  const { channel, ts } = heard.event;
  const files = heard.files.map(({ name, id }) => `[file: ${name ?? id}]`);
  const text = [`${await authorNameOf(slack, heard)}: ${await slack.directory.named(wholeText(heard))}`, ...files];
  const key = slackMessageKey(channel, ts);
  return offerToWatches(slack.hub, { kind: "slack", targets: [channel], key, text: text.join("\n"), ownThreadId });
}

export async function showToWatches(slack: SlackConnection, heard: HeardMessage): Promise<number> {
  // Most channels have no watch, and naming everyone who speaks there would use up Slack's rate limit.
  if (!(await isChannelWatched(slack, heard.event.channel))) return 0;
  const conversation = await findConversation(slack.hub.db, slackConversation(heard.event));
  return offerMessage(slack, heard, conversation?.threadId);
}

/** A full member may read any public channel. Anything else, only those who are in it. */
export async function canRead(
  { client, directory }: SlackConnection,
  userId: string,
  channel: string,
  isPrivate: boolean,
): Promise<boolean> {
  if (!isPrivate && (await directory.person(userId)).standing === "member") return true;
  let cursor: string | undefined;
  do {
    const page = await client.conversations.members({ channel, cursor, limit: 1000 }).catch(unlessRefused);
    if (page?.members?.includes(userId)) return true;
    cursor = page?.response_metadata?.next_cursor;
  } while (cursor);
  return false;
}
