import pLimit from "p-limit";
import { MAX_ATTACHMENTS } from "../../core/attachments/attachments.ts";
import type { EarlierMessage } from "../../core/threads/tables.ts";
import { type HeardMessage, hearMessage } from "../../handlers/slack/handle-message.ts";
import { wholeText } from "../../handlers/slack/read-message.ts";
import {
  type SlackMessageEvent,
  slackMessageEvent,
  slackMessageKey,
  slackMicros,
} from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { downloadFiles } from "./download.ts";
import { readReplies } from "./history.ts";

const MAX_EARLIER_REPLIES = 100;

export async function authorNameOf({ directory }: SlackConnection, { event }: HeardMessage): Promise<string> {
  return event.user ? directory.name(event.user) : (event.username ?? "a bot");
}

/** What was said in a Slack thread before `event`, less what the agent must never see. */
export async function fetchEarlier(slack: SlackConnection, event: SlackMessageEvent): Promise<EarlierMessage[]> {
  const { channel, thread_ts: ts } = event;
  if (!ts) return [];
  const bot = await slack.directory.bot();
  const [first, ...rest] = await readReplies(slack.client, { channel, ts, latest: event.ts });
  const heard = [first, ...rest.slice(-MAX_EARLIER_REPLIES)]
    .flatMap((reply) => slackMessageEvent.safeParse({ ...reply, channel, type: "message" }).data ?? [])
    .filter((message) => slackMicros(message.ts) < slackMicros(event.ts))
    .map((message) => hearMessage(message, bot))
    .filter((message) => "event" in message);
  const latestFiles = new Set(heard.flatMap(({ files }) => files).slice(-MAX_ATTACHMENTS));

  // Each file is held in memory while it is fetched.
  const oneAtATime = pLimit(1);
  const earlier = heard.map(async (message) => {
    const wanted = message.files.filter((file) => latestFiles.has(file));
    const { attachments, failures } = await oneAtATime(downloadFiles, slack, wanted);
    return {
      key: slackMessageKey(channel, message.event.ts),
      authorName: await authorNameOf(slack, message),
      text: [await slack.directory.named(wholeText(message)), ...failures].join("\n").trim(),
      sentAtMicros: slackMicros(message.event.ts),
      attachments: attachments.length > 0 ? attachments : undefined,
    };
  });
  return (await Promise.all(earlier)).filter(({ text, attachments }) => text || attachments);
}
