import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { webApi } from "./web-api.ts";
import { BOT, type StoredMessage, TEAM_ID, Workspace } from "./workspace.ts";

export interface Utterance {
  text: string;
  channel?: string;
  user?: string;
  /** The message to reply to. */
  thread?: StoredMessage;
}

export type SlackSimulator = Awaited<ReturnType<typeof startSlackSimulator>>;

export const DEFAULT_CHANNEL = "C0ENG";
export const MENTION = `<@${BOT.userId}>`;

/** The bodies that Slack would send for a message: a mention in a channel is two events. */
export function eventsFor(message: StoredMessage): string[] {
  const isDirect = message.channel.startsWith("D");
  const types = message.text.includes(MENTION) && !isDirect ? ["app_mention", "message"] : ["message"];
  return types.map((type) => {
    const event = { ...message, type, channel_type: type === "message" ? (isDirect ? "im" : "channel") : undefined };
    return JSON.stringify({ type: "event_callback", team_id: TEAM_ID, event_id: `Ev${randomUUID()}`, event });
  });
}

export async function startSlackSimulator({ hasRateLimits = true } = {}) {
  const workspace = new Workspace();
  const faults = new Faults();
  const token = `xoxb-${randomBytes(16).toString("hex")}`;
  const signingSecret = randomBytes(16).toString("hex");
  const webhook = { url: "" };

  function sign(body: string, timestamp = Math.floor(Date.now() / 1000)): Record<string, string> {
    const signature = createHmac("sha256", signingSecret).update(`v0:${timestamp}:${body}`).digest("hex");
    return {
      "content-type": "application/json",
      "x-slack-request-timestamp": String(timestamp),
      "x-slack-signature": `v0=${signature}`,
    };
  }

  function deliver(body: string, headers: Record<string, string> = {}): Promise<Response> {
    return fetch(webhook.url, { method: "POST", body, headers: { ...sign(body), ...headers } });
  }

  async function announce(message: StoredMessage): Promise<void> {
    for (const body of eventsFor(message)) {
      const { status } = await deliver(body);
      if (status !== 200) throw new Error(`The hub answered ${status}`);
    }
  }

  /** Puts a message in the workspace without telling the hub. */
  function write({
    text,
    thread,
    channel = thread?.channel ?? DEFAULT_CHANNEL,
    user = "U0MEMBER",
  }: Utterance): StoredMessage {
    const bot_id = workspace.users.get(user)?.is_bot ? `B${user.slice(1)}` : undefined;
    return workspace.add({ channel, user, bot_id, text, thread_ts: thread && (thread.thread_ts ?? thread.ts) });
  }

  // Slack tells an app of its own messages too.
  const onPost = (message: StoredMessage) => void announce(message).catch(() => {});
  const { url, close } = await serveOnLoopback(webApi(workspace, { token, hasRateLimits, faults, onPost }));
  return {
    env: { SLACK_BOT_TOKEN: token, SLACK_SIGNING_SECRET: signingSecret, SLACK_API_URL: `${url}/api/` },
    workspace,
    faults,
    webhook,
    sign,
    deliver,
    write,
    announce,
    async say(utterance: Utterance): Promise<StoredMessage> {
      const message = write(utterance);
      await announce(message);
      return message;
    },
    /** What the hub has answered in a message's Slack thread. */
    replies(message: StoredMessage): string[] {
      const own = workspace
        .thread(message.channel, message.thread_ts ?? message.ts)
        .filter(({ bot_id }) => bot_id === BOT.botId);
      return own.flatMap(({ blocks = [] }) =>
        blocks.flatMap((block) => (block.type === "markdown" ? [String(block.text)] : [])),
      );
    },
    close,
  };
}
