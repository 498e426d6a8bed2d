import type { ConversationsRepliesResponse, WebClient } from "@slack/web-api";
import { unlessRefused } from "./client.ts";

const PAGE_SIZE = 200;
const MAX_REPLIES = 2000;

export type Reply = NonNullable<ConversationsRepliesResponse["messages"]>[number];

/** A Slack thread's messages, oldest first. Empty if Slack will not let the bot read them. */
export async function readReplies(
  client: WebClient,
  query: { channel: string; ts: string; oldest?: string; latest?: string },
): Promise<Reply[]> {
  const replies: Reply[] = [];
  const pages = client.paginate("conversations.replies", { ...query, limit: PAGE_SIZE, include_all_metadata: true });
  try {
    for await (const page of pages as AsyncIterable<ConversationsRepliesResponse>)
      if (replies.push(...(page.messages ?? [])) >= MAX_REPLIES) break;
  } catch (error) {
    unlessRefused(error);
  }
  // Slack starts every page with the thread's first message.
  return [...new Map(replies.map((reply) => [reply.ts, reply])).values()];
}
