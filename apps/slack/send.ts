import type { WebClient } from "@slack/web-api";
import { MINUTE_MS } from "../../core/clock.ts";
import type { Outgoing, Sending } from "../../core/outbox/outgoing.ts";
import { slackThreadOf } from "../../handlers/slack/slack-message.ts";
import { slackErrorCode } from "./client.ts";
import { readReplies } from "./history.ts";
import { splitMarkdown } from "./split-markdown.ts";

/** A markdown block takes 12,000 characters, but messages fail well short of that. */
const PART_CHARACTERS = 3800;
const CLOCK_SKEW_MS = 10 * MINUTE_MS;
const PING = /<(?=!(?:channel|here|everyone|group|subteam)|@)/gi;

const escapeText = (text: string): string =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function toMarkdown(item: Extract<Outgoing, { type: "reply" | "notice" }>): string {
  const words = item.markdown.replace(PING, "<\u200b");
  if (item.type === "notice") return item.notify ? `<@${item.notify}> ${words}` : words;
  return [words, ...item.links.map(({ label, url }) => `Pull request: [${label}](${url})`)].join("\n\n");
}

async function findPosted(client: WebClient, { to, createdAt }: Sending): Promise<Set<unknown>> {
  const { channel, threadTs } = slackThreadOf(to);
  const oldest = ((createdAt.getTime() - CLOCK_SKEW_MS) / 1000).toFixed(6);
  const replies = await readReplies(client, { channel, ts: threadTs, oldest });
  return new Set(replies.map(({ metadata }) => (metadata?.event_payload as { marker?: string } | undefined)?.marker));
}

export async function sendToSlack(client: WebClient, sending: Sending): Promise<void> {
  const { item } = sending;
  const { channel, threadTs } = slackThreadOf(sending.to);
  if (item.type === "acknowledge") {
    await client.reactions.add({ channel, timestamp: item.messageRef, name: "eyes" }).catch((error) => {
      if (slackErrorCode(error) !== "already_reacted") throw error;
    });
    return;
  }
  if (item.type !== "reply" && item.type !== "notice") return;
  const posted = sending.isRepeat ? await findPosted(client, sending) : new Set();
  for (const [index, part] of splitMarkdown(toMarkdown(item), PART_CHARACTERS).entries()) {
    const marker = `${sending.marker}.${index}`;
    if (posted.has(marker)) continue;
    await client.chat.postMessage({
      channel,
      thread_ts: threadTs,
      text: escapeText(part),
      blocks: [{ type: "markdown", text: part }],
      // Unfurling would have Slack fetch any address that the agent wrote.
      unfurl_links: false,
      unfurl_media: false,
      metadata: { event_type: "rouse_message", event_payload: { marker } },
    });
  }
}
