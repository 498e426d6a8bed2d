import type { ChatPostMessageArguments } from "@slack/web-api";
import { MINUTE_MS } from "../../core/clock.ts";
import type { Address, Sending } from "../../core/outbox/outgoing.ts";
import { slackThreadOf, toSlackTimestamp } from "../../handlers/slack/slack-message.ts";
import type { SlackConnection } from "./connection.ts";
import { type Reply, readReplies } from "./history.ts";

const CLOCK_SKEW_MS = 10 * MINUTE_MS;

export interface Content {
  /** For notifications, in Slack's markup. With no blocks, the message itself. */
  text: string;
  blocks?: Extract<ChatPostMessageArguments, { blocks: unknown }>["blocks"];
}

/** Slack has no idempotency key, so each post carries a marker to be looked for after an unclear failure. */
export async function postMarked(
  { client }: SlackConnection,
  to: Address,
  kind: "message" | "status" | "card",
  marker: string,
  content: Content,
): Promise<string | undefined> {
  const { channel, threadTs } = slackThreadOf(to);
  const { ts } = await client.chat.postMessage({
    channel,
    thread_ts: threadTs,
    ...content,
    // Unfurling would have Slack fetch any address that the agent wrote.
    unfurl_links: false,
    unfurl_media: false,
    metadata: { event_type: `rouse_${kind}`, event_payload: { marker } },
  });
  return ts;
}

export function readSince({ client }: SlackConnection, to: Address, since: Date): Promise<Reply[]> {
  const { channel, threadTs: ts } = slackThreadOf(to);
  return readReplies(client, { channel, ts, oldest: toSlackTimestamp(new Date(since.getTime() - CLOCK_SKEW_MS)) });
}

const markerOf = ({ metadata }: Reply) => (metadata?.event_payload as { marker?: string } | undefined)?.marker;

/** The `ts` of each marked post, by its marker. */
export async function findMarked(slack: SlackConnection, to: Address, since: Date) {
  return new Map((await readSince(slack, to, since)).map((reply) => [markerOf(reply), reply.ts]));
}

export async function removeCopies(slack: SlackConnection, { marker, to, createdAt }: Sending): Promise<void> {
  const parts = (await readSince(slack, to, createdAt)).filter((reply) => markerOf(reply)?.startsWith(marker));
  for (const [, ...copies] of Map.groupBy(parts, markerOf).values())
    for (const { ts = "" } of copies) await slack.client.chat.delete({ channel: slackThreadOf(to).channel, ts });
}
