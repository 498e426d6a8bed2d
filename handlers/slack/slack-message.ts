import { z } from "zod";
import type { Address } from "../../core/outbox/outgoing.ts";

export const timestamp = z.string().regex(/^\d{1,10}\.\d{1,6}$/);
const channelId = z.string().regex(/^\w+$/);
/** An odd detail must not cost the whole message. */
const leniently = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const words = leniently(z.string());
const blocks = leniently(z.array(z.unknown()));

export const slackFile = z.object({
  id: z.string(),
  name: words,
  mimetype: words,
  size: leniently(z.number()),
  url_private: words,
  url_private_download: words,
  file_access: words,
  is_external: leniently(z.boolean()),
});

/** A forwarded message, a link's preview, a pasted table, or the body of an alert. */
const slackAttachment = z.object({
  author_name: words,
  from_url: words,
  pretext: words,
  title: words,
  title_link: words,
  text: words,
  fields: leniently(z.array(z.object({ title: words, value: z.coerce.string().optional() }))),
  footer: words,
  fallback: words,
  blocks,
  files: leniently(z.array(slackFile)),
});

/** A message, as both events and `conversations.replies` give it. */
export const slackMessage = z.object({
  ts: timestamp,
  thread_ts: timestamp.optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  username: words,
  subtype: z.string().optional(),
  text: z.string().catch(""),
  blocks,
  attachments: leniently(z.array(slackAttachment)),
  files: leniently(z.array(slackFile)),
  edited: leniently(z.object({})),
});

const place = { channel: channelId, channel_type: z.string().optional() };

export const slackMessageEvent = slackMessage.extend({ type: z.enum(["message", "app_mention"]), ...place });

/** An edit, or a deletion. */
export const slackChangeEvent = z.object({
  subtype: z.enum(["message_changed", "message_deleted"]),
  ...place,
  previous_message: slackMessage,
  message: slackMessage.optional(),
});

export type SlackFile = z.infer<typeof slackFile>;
export type SlackAttachment = z.infer<typeof slackAttachment>;
export type SlackMessage = z.infer<typeof slackMessage>;
export type SlackMessageEvent = z.infer<typeof slackMessageEvent>;
export type SlackChangeEvent = z.infer<typeof slackChangeEvent>;

/** The hub's own app in the connected workspace. */
export interface SlackBot {
  userId: string;
  botId: string;
  teamId: string;
  handle: string;
}

export function slackConversation(event: { channel: string; ts: string; thread_ts?: string }): Address {
  return { platform: "slack", id: `${event.channel}:${event.thread_ts ?? event.ts}` };
}

export function slackThreadOf(address: Address): { channel: string; threadTs: string } {
  const [channel = "", threadTs = ""] = address.id.split(":");
  return { channel, threadTs };
}

/** One mention arrives as two events with ids of their own, so a message is known by its place and time. */
export function slackMessageKey(channel: string, ts: string): string {
  return `slack:${channel}:${ts}`;
}

export function slackMicros(ts: string): number {
  const [seconds, fraction = ""] = ts.split(".");
  return Number(seconds) * 1e6 + Number(fraction.padEnd(6, "0"));
}

export const toSlackTimestamp = (date: Date): string => (date.getTime() / 1000).toFixed(6);

export const isOwn = (message: Pick<SlackMessage, "user" | "bot_id">, bot: SlackBot): boolean =>
  message.user === bot.userId || message.bot_id === bot.botId;
