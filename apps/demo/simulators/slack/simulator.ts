import { randomBytes } from "node:crypto";
import { type Clock, systemClock } from "../../../../core/clock.ts";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { addFile } from "./files.ts";
import { buttonPress, changeEvent, eventBody } from "./payloads.ts";
import { serveSocketMode } from "./socket-mode.ts";
import { createTransport } from "./transport.ts";
import { webApi } from "./web-api.ts";
import { BOT, channelType, type StoredMessage, Workspace } from "./workspace.ts";

export interface Utterance extends Partial<Omit<StoredMessage, "ts" | "thread_ts">> {
  text: string;
  /** The message to reply to. */
  thread?: StoredMessage;
}

export const DEFAULT_CHANNEL = "C0ENG";
export const MENTION = `<@${BOT.userId}>`;
const DEFAULT_USER = "U0MEMBER";

const rootOf = (message: StoredMessage): string => message.thread_ts ?? message.ts;
const newSecret = (prefix: string): string => prefix + randomBytes(16).toString("hex");

/** The bodies that Slack would send for a message: a mention in a channel is two events. */
export function eventsFor(message: StoredMessage): string[] {
  const type = channelType(message.channel);
  const said = eventBody({ ...message, type: "message", channel_type: type });
  if (type === "im" || !message.text.includes(MENTION)) return [said];
  return [eventBody({ ...message, type: "app_mention" }), said];
}

export async function startSlackSimulator({ clock = systemClock as Clock, hasRateLimits = true } = {}) {
  const workspace = new Workspace(clock);
  const faults = new Faults();
  const [token, appToken, socketPath] = [newSecret("xoxb-"), newSecret("xapp-"), newSecret("/socket/")];
  const api = webApi(workspace, {
    token,
    appToken,
    socketPath,
    hasRateLimits,
    faults,
    onPost: (message) => void announce(message).catch(() => {}),
    onChange: (before, after) => void announceChange(before, after).catch(() => {}),
  });
  const { url, server, close } = await serveOnLoopback(api);
  const socket = serveSocketMode(server, socketPath);
  const { signingSecret, send, ...transport } = createTransport(socket);

  async function announce(message: StoredMessage): Promise<void> {
    for (const body of eventsFor(message)) await send("events_api", body);
  }

  function announceChange(before: StoredMessage, after?: StoredMessage): Promise<void> {
    return send("events_api", changeEvent(workspace.nextTimestamp(), before, after));
  }

  /** Puts a message in the workspace without telling the hub. */
  function write({ thread, channel = thread?.channel ?? DEFAULT_CHANNEL, user = DEFAULT_USER, ...content }: Utterance) {
    const bot_id = workspace.users.get(user)?.is_bot ? `B${user.slice(1)}` : undefined;
    const subtype = content.files && "file_share";
    return workspace.add({ channel, user, bot_id, subtype, thread_ts: thread && rootOf(thread), ...content });
  }

  /** The hub's messages of one kind in a message's Slack thread. */
  function posted(message: StoredMessage, kind: "message" | "status" | "card"): StoredMessage[] {
    return workspace
      .thread(message.channel, rootOf(message))
      .filter(({ bot_id, metadata }) => bot_id === BOT.botId && metadata?.event_type === `rouse_${kind}`);
  }

  return {
    env: { SLACK_BOT_TOKEN: token, SLACK_SIGNING_SECRET: signingSecret, SLACK_API_URL: `${url}/api/` },
    /** As SLACK_APP_TOKEN, this has the hub connect over Socket Mode. */
    appToken,
    workspace,
    faults,
    socket,
    ...transport,
    write,
    announce,
    posted,
    async say(utterance: Utterance): Promise<StoredMessage> {
      const message = write(utterance);
      await announce(message);
      return message;
    },
    edit(message: StoredMessage, text: string): Promise<void> {
      return announceChange(
        { ...message },
        Object.assign(message, { text, edited: { ts: workspace.nextTimestamp() } }),
      );
    },
    delete(message: StoredMessage): Promise<void> {
      workspace.remove(message);
      return announceChange(message);
    },
    /** A file for an utterance's `files`. */
    upload: (name: string, content: string | Uint8Array) => addFile(workspace, url, name, Buffer.from(content)),
    press(message: StoredMessage, actionId: "stop" | "merge", user = DEFAULT_USER): Promise<void> {
      return send("interactive", JSON.stringify(buttonPress(workspace.nextTimestamp(), message, actionId, user)));
    },
    /** Slack's own Stop button. */
    stopSession(message: StoredMessage, user = DEFAULT_USER): Promise<void> {
      const place = { channel: message.channel, thread_ts: rootOf(message) };
      const event = { type: "agent_session_stopped", ...place, user, event_ts: workspace.nextTimestamp() };
      return send("events_api", eventBody({ ...event, streaming_message_ts: [] }));
    },
    /** The hub's answers and notices in a message's Slack thread. */
    replies: (message: StoredMessage): string[] =>
      posted(message, "message").map(({ blocks, text }) => String(blocks?.[0]?.text ?? text)),
    /** What the hub has said to a message's author alone, in that thread or beside it in the channel. */
    hints: (message: StoredMessage): string[] =>
      workspace.ephemerals
        .filter(({ channel, user }) => channel === message.channel && user === message.user)
        .filter(({ thread_ts }) => thread_ts === message.thread_ts || thread_ts === message.ts)
        .map(({ text }) => text),
    close(): Promise<void> {
      socket.drop();
      return close();
    },
  };
}
