import { z } from "zod";
import type { MergeEvent, PersonsAct, StopEvent } from "../../core/wakes/wake-event.ts";
import { timestamp } from "./slack-message.ts";

const button = z.union([
  z.object({ action: z.literal("stop"), threadId: z.guid().optional(), turn: z.number().optional() }),
  z.object({
    action: z.literal("merge"),
    threadId: z.guid().optional(),
    repository: z.string(),
    number: z.number(),
    headSha: z.string(),
  }),
]);

/** What a button was drawn for. It travels as the button's value. */
export type Button = z.infer<typeof button>;

export interface Press {
  channel: string;
  /** The Slack thread's first message. */
  ts: string;
  pressedAt: string;
  userId: string;
  button: Button;
}

const json = z.string().transform((text) => {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
});

export const buttonPress = z
  .object({
    user: z.object({ id: z.string() }),
    channel: z.object({ id: z.string() }),
    message: z.object({ thread_ts: timestamp }),
    actions: z.tuple([z.object({ action_ts: timestamp, value: json.pipe(button) })]),
  })
  .transform(
    ({ user, channel, message, actions: [{ action_ts, value }] }): Press => ({
      channel: channel.id,
      ts: message.thread_ts,
      pressedAt: action_ts,
      userId: user.id,
      button: value,
    }),
  );

/** Slack's own Stop button. */
export const sessionStop = z
  .object({
    type: z.literal("agent_session_stopped"),
    channel: z.string(),
    thread_ts: timestamp,
    user: z.string(),
    event_ts: timestamp,
  })
  .transform(
    ({ channel, thread_ts, user, event_ts }): Press => ({
      channel,
      ts: thread_ts,
      pressedAt: event_ts,
      userId: user,
      button: { action: "stop" },
    }),
  );

export const pressKey = ({ channel, pressedAt, userId }: Press): string => `slack:${channel}:${pressedAt}:${userId}`;

export function toPressEvent(pressed: Button, act: PersonsAct): StopEvent | MergeEvent {
  if (pressed.action === "stop") return { type: "stop", ...act, text: "", turn: pressed.turn };
  const { repository, number, headSha } = pressed;
  return { type: "merge", ...act, pullRequest: { repository, number }, headSha };
}
