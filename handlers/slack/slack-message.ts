import { z } from "zod";
import type { Address } from "../../core/outbox/outgoing.ts";

const timestamp = z.string().regex(/^\d{1,10}\.\d{1,6}$/);

/** A message, as both events and `conversations.replies` give it. */
export const slackMessage = z.object({
  ts: timestamp,
  thread_ts: timestamp.optional(),
  user: z.string().optional(),
  bot_id: z.string().nullish(),
  username: z.string().optional(),
  subtype: z.string().optional(),
  text: z
    .string()
    .nullish()
    .transform((text) => text ?? ""),
});

export const slackMessageEvent = slackMessage.extend({
  type: z.enum(["message", "app_mention"]),
  channel: z.string().regex(/^\w+$/),
  channel_type: z.string().optional(),
});

export type SlackMessage = z.infer<typeof slackMessage>;
export type SlackMessageEvent = z.infer<typeof slackMessageEvent>;

/** The hub's own app in the connected workspace. */
export interface SlackBot {
  userId: string;
  botId: string;
  teamId: string;
  handle: string;
}

export function slackConversation(event: SlackMessageEvent): Address {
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
