import { Hono } from "hono";
import type { Faults } from "../faults.ts";
import { createRateLimit } from "../rate-limit.ts";
import { BOT, type StoredMessage, TEAM_ID, type Workspace } from "./workspace.ts";

const MAX_TEXT_CHARACTERS = 40_000;
const MAX_MARKDOWN_CHARACTERS = 12_000;

type Arguments = Record<string, string | undefined>;
type Answer = { error: string } | Record<string, unknown>;

export interface WebApiOptions {
  token: string;
  hasRateLimits: boolean;
  faults: Faults;
  onPost(message: StoredMessage): void;
}

function methods(workspace: Workspace, { onPost }: WebApiOptions): Record<string, (args: Arguments) => Answer> {
  return {
    "auth.test": () => ({
      user_id: BOT.userId,
      bot_id: BOT.botId,
      user: BOT.name,
      team_id: TEAM_ID,
      team: "Simulated",
    }),

    "users.info": ({ user: id = "" }) =>
      workspace.users.has(id) ? { user: { id, ...workspace.users.get(id) } } : { error: "user_not_found" },

    "chat.postMessage": ({ channel = "", thread_ts, text = "", blocks = "[]", metadata }) => {
      const parsed: NonNullable<StoredMessage["blocks"]> = JSON.parse(blocks);
      const markdown = parsed.map((block) => (block.type === "markdown" ? block.text : "")).join("");
      if (!text && parsed.length === 0) return { error: "no_text" };
      if (text.length > MAX_TEXT_CHARACTERS) return { error: "msg_too_long" };
      if (markdown.length > MAX_MARKDOWN_CHARACTERS) return { error: "msg_blocks_too_long" };
      const author = { user: BOT.userId, bot_id: BOT.botId };
      const message = workspace.add({
        channel,
        thread_ts,
        text,
        blocks: parsed,
        metadata: metadata && JSON.parse(metadata),
        ...author,
      });
      onPost(message);
      return { channel, ts: message.ts, message };
    },

    "reactions.add": ({ channel, timestamp, name = "" }) => {
      const message = workspace.find(channel, timestamp);
      if (!message) return { error: "message_not_found" };
      if (message.reactions?.includes(name)) return { error: "already_reacted" };
      message.reactions = [...(message.reactions ?? []), name];
      return {};
    },

    "conversations.replies": ({
      channel,
      ts,
      oldest = "0",
      latest = "9",
      cursor = "0",
      limit = "100",
      include_all_metadata,
    }) => {
      const [parent, ...replies] = workspace.thread(channel, ts);
      if (!parent) return { error: "thread_not_found" };
      const inRange = replies.filter((reply) => reply.ts > oldest && reply.ts < latest);
      const end = Number(cursor) + Number(limit);
      const page = [parent, ...inRange.slice(Number(cursor), end)];
      return {
        messages: page.map(({ metadata, ...message }) =>
          include_all_metadata === "true" ? { ...message, metadata } : message,
        ),
        response_metadata: { next_cursor: end < inRange.length ? String(end) : "" },
      };
    },
  };
}

export function webApi(workspace: Workspace, options: WebApiOptions): Hono {
  const known = methods(workspace, options);
  // Slack's tiers, and about one post a second in a channel with room for a burst.
  const limits: Record<string, (key: string) => number> = {
    "chat.postMessage": createRateLimit(5, 5000),
    "conversations.replies": createRateLimit(50, 60_000),
    "reactions.add": createRateLimit(50, 60_000),
    "users.info": createRateLimit(100, 60_000),
  };
  return new Hono().use(options.faults.middleware).post("/api/:method", async (context) => {
    const name = context.req.param("method");
    const args: Arguments = Object.fromEntries(new URLSearchParams(await context.req.text()));
    const waitSeconds =
      options.hasRateLimits && limits[name]?.(name === "chat.postMessage" ? String(args.channel) : "");
    if (waitSeconds)
      return context.json({ ok: false, error: "ratelimited" }, 429, { "retry-after": String(waitSeconds) });
    const isAuthorized = context.req.header("authorization") === `Bearer ${options.token}`;
    const answer = isAuthorized ? (known[name]?.(args) ?? { error: "unknown_method" }) : { error: "invalid_auth" };
    return context.json({ ok: !("error" in answer), ...answer });
  });
}
