import type { ConversationsRepliesResponse, WebClient } from "@slack/web-api";
import { unlessRefused } from "./client.ts";

const PAGE_SIZE = 200;
const MAX_PAGES = 10;

export type Reply = NonNullable<ConversationsRepliesResponse["messages"]>[number];

/** A Slack thread's messages, oldest first. Empty if Slack will not let the bot read them. */
export async function readReplies(
  client: WebClient,
  query: { channel: string; ts: string; oldest?: string; latest?: string },
): Promise<Reply[]> {
  const replies: Reply[] = [];
  let cursor: string | undefined;
  try {
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      const page = await client.conversations.replies({
        ...query,
        cursor,
        limit: PAGE_SIZE,
        include_all_metadata: true,
      });
      replies.push(...(page.messages ?? []));
      cursor = page.response_metadata?.next_cursor;
      if (!cursor) break;
    }
  } catch (error) {
    unlessRefused(error);
  }
  // Slack starts every page with the thread's first message.
  return [...new Map(replies.map((reply) => [reply.ts, reply])).values()];
}
