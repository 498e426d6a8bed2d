import type { Arguments, Methods } from "./web-api.ts";
import { BOT, channelType, type StoredMessage, TEAM_ID, type Workspace } from "./workspace.ts";

function pageOf<Item>(items: Item[], { cursor = "0", limit = "100" }: Arguments) {
  const end = Number(cursor) + Number(limit);
  const response_metadata = { next_cursor: end < items.length ? String(end) : "" };
  return { page: items.slice(Number(cursor), end), response_metadata };
}

function messagePage(leading: StoredMessage[], messages: StoredMessage[], args: Arguments) {
  const { oldest = "0", latest = "9", include_all_metadata } = args;
  const inRange = messages.filter(({ ts }) => ts > oldest && ts < latest);
  const { page, response_metadata } = pageOf(inRange, args);
  const hidden = include_all_metadata === "true" ? {} : { metadata: undefined };
  return {
    messages: [...leading, ...page].map((message) => ({ ...message, channel: undefined, ...hidden })),
    response_metadata,
  };
}

export function readingMethods(workspace: Workspace): Methods {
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

    "conversations.info": ({ channel: id = "" }) => {
      const type = channelType(id);
      // The app has no scope for describing direct messages.
      if (type === "im") return { error: "missing_scope" };
      const { name = id.toLowerCase(), members, isPrivate = type === "group" } = workspace.channels.get(id) ?? {};
      const isMember = members?.includes(BOT.userId) ?? true;
      if (isPrivate && !isMember) return { error: "channel_not_found" };
      return { channel: { id, name, is_private: isPrivate, is_member: isMember } };
    },

    "conversations.members": (args) => {
      const members = workspace.channels.get(args.channel ?? "")?.members ?? [...workspace.users.keys()];
      const { page, response_metadata } = pageOf(members, args);
      return { members: page, response_metadata };
    },

    "conversations.replies": (args) => {
      const [parent, ...replies] = workspace.thread(args.channel, args.ts);
      return parent ? messagePage([parent], replies, args) : { error: "thread_not_found" };
    },

    "conversations.history": (args) => {
      const messages = workspace.messages.filter(({ channel, thread_ts }) => channel === args.channel && !thread_ts);
      const summed = messages.map((message) => ({
        ...message,
        latest_reply: workspace.thread(message.channel, message.ts).slice(1).at(-1)?.ts,
      }));
      return messagePage([], summed.reverse(), args);
    },
  };
}
