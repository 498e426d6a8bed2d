import type { Arguments, Methods } from "./web-api.ts";
import { type Block, BOT, type StoredMessage, type Workspace } from "./workspace.ts";

const MAX_BLOCKS = 50;
const MAX_MARKDOWN_CHARACTERS = 12_000;
const MAX_SECTION_CHARACTERS = 3000;
const MAX_TEXT_CHARACTERS = { post: 40_000, update: 4000 };

export const OWN_MESSAGE = { user: BOT.userId, bot_id: BOT.botId, app_id: BOT.appId };

/** Slack tells an app of its own messages too. */
export interface Echoes {
  onPost(message: StoredMessage): void;
  onChange(before: StoredMessage, after?: StoredMessage): void;
}

function readContent({ text = "", blocks: json = "[]" }: Arguments, maxText: number) {
  const blocks: Block[] = JSON.parse(json);
  const markdown = blocks.map((block) => (block.type === "markdown" ? block.text : "")).join("");
  const sections = blocks
    .filter(({ type }) => type === "section")
    .map((block) => (block.text as { text: string }).text);
  const faults: [applies: boolean, error: string][] = [
    [!text && blocks.length === 0, "no_text"],
    [text.length > maxText, "msg_too_long"],
    [markdown.length > MAX_MARKDOWN_CHARACTERS, "msg_blocks_too_long"],
    [blocks.length > MAX_BLOCKS || blocks.some(({ elements }) => elements?.length === 0), "invalid_blocks"],
    [sections.some((section) => !section || section.length > MAX_SECTION_CHARACTERS), "invalid_blocks"],
  ];
  return { error: faults.find(([applies]) => applies)?.[1], content: { text, blocks } };
}

export function chatMethods(workspace: Workspace, { onPost, onChange }: Echoes): Methods {
  return {
    "chat.postMessage": (args) => {
      const { channel = "", thread_ts, metadata } = args;
      const { error, content } = readContent(args, MAX_TEXT_CHARACTERS.post);
      if (error) return { error };
      const message = workspace.add({
        channel,
        thread_ts,
        metadata: metadata && JSON.parse(metadata),
        ...content,
        ...OWN_MESSAGE,
      });
      onPost(message);
      return { channel, ts: message.ts, message };
    },

    "chat.update": (args) => {
      const message = workspace.find(args.channel, args.ts);
      const { error, content } = readContent(args, MAX_TEXT_CHARACTERS.update);
      if (error || !message) return { error: error ?? "message_not_found" };
      onChange({ ...message }, Object.assign(message, content));
      return { channel: message.channel, ts: message.ts };
    },

    "chat.delete": ({ channel, ts }) => {
      const message = workspace.find(channel, ts);
      if (!message) return { error: "message_not_found" };
      workspace.remove(message);
      onChange(message);
      return { channel, ts };
    },

    "chat.postEphemeral": ({ channel = "", thread_ts, user = "", text = "" }) => {
      workspace.ephemerals.push({ channel, thread_ts, user, text });
      return { message_ts: workspace.nextTimestamp() };
    },

    "reactions.add": ({ channel, timestamp, name = "" }) => {
      const message = workspace.find(channel, timestamp);
      if (!message) return { error: "message_not_found" };
      if (message.reactions?.includes(name)) return { error: "already_reacted" };
      message.reactions = [...(message.reactions ?? []), name];
      return {};
    },

    "agents.sessions.setStatus": ({ channel_id, thread_ts, status = "" }) => {
      if (!workspace.hasAgentSessions) return { error: "feature_disabled" };
      const key = `${channel_id}:${thread_ts}`;
      workspace.agentStatuses.set(key, [...(workspace.agentStatuses.get(key) ?? []), status]);
      return {};
    },
  };
}
