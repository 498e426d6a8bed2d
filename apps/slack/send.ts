import { WebAPIRateLimitedError } from "@slack/web-api";
import { eq } from "drizzle-orm";
import type { Address, Outgoing, Sending } from "../../core/outbox/outgoing.ts";
import { slackThreadOf } from "../../handlers/slack/slack-message.ts";
import { slackErrorCode } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { sendLive } from "./live-messages.ts";
import { findMarked, postMarked } from "./post.ts";
import { renderMarkdown, renderMessage, type Spoken } from "./render-message.ts";
import { sendFile } from "./send-file.ts";
import { slackAttempts } from "./tables.ts";

/** Slack turns a markdown block into others, and may refuse what it gets, such as a table that is too big. */
const UNRENDERABLE = /^(invalid_blocks|msg_blocks_too_long)/;

/** How many parts an earlier attempt got through. They go in order, so those are the first ones. */
async function countSent(slack: SlackConnection, { marker, to, createdAt }: Sending): Promise<number> {
  const [known] = await slack.hub.db.delete(slackAttempts).where(eq(slackAttempts.marker, marker)).returning();
  if (known) return known.sentParts;
  return [...(await findMarked(slack, to, createdAt)).keys()].filter((found) => found?.startsWith(marker)).length;
}

async function sendMessage(slack: SlackConnection, sending: Sending, item: Spoken): Promise<void> {
  const { marker, to } = sending;
  const sent = sending.isRepeat ? await countSent(slack, sending) : 0;
  for (const [index, content] of renderMessage(item, sending.threadId ?? undefined).entries()) {
    if (index < sent) continue;
    const post = (blocks: typeof content.blocks) =>
      postMarked(slack, to, "message", `${marker}.${index}`, { ...content, blocks });
    await sending.requireClaim();
    await post(content.blocks)
      .catch((error) => (UNRENDERABLE.test(slackErrorCode(error) ?? "") ? post(undefined) : Promise.reject(error)))
      .catch(async (error) => {
        // This failure is a clear one, so the next attempt need not spend a read of the thread.
        if (error instanceof WebAPIRateLimitedError)
          await slack.hub.db.insert(slackAttempts).values({ marker, sentParts: index }).onConflictDoNothing();
        throw error;
      });
  }
}

async function sendHint({ client }: SlackConnection, to: Address, item: Extract<Outgoing, { type: "hint" }>) {
  const { channel, threadTs } = slackThreadOf(to);
  // In a thread that has no replies yet, Slack would show it nowhere.
  const thread = await client.conversations.replies({ channel, ts: threadTs, limit: 2 }).catch(() => undefined);
  const thread_ts = (thread?.messages?.length ?? 0) > 1 ? threadTs : undefined;
  for (const content of renderMarkdown(item.markdown))
    await client.chat.postEphemeral({ channel, thread_ts, user: item.externalId, ...content });
}

async function acknowledge({ client }: SlackConnection, to: Address, timestamp: string): Promise<void> {
  await client.reactions.add({ channel: slackThreadOf(to).channel, timestamp, name: "eyes" }).catch((error) => {
    if (slackErrorCode(error) !== "already_reacted") throw error;
  });
}

export async function sendToSlack(slack: SlackConnection, sending: Sending): Promise<void> {
  const { item, to } = sending;
  switch (item.type) {
    case "acknowledge":
      return acknowledge(slack, to, item.messageRef);
    case "reply":
    case "notice":
    case "confirm_merge":
      return sendMessage(slack, sending, item);
    case "progress":
    case "pull_request":
      return sendLive(slack, sending, item);
    case "hint":
      return sendHint(slack, to, item);
    case "file":
      return sendFile(slack, sending, item);
  }
}
