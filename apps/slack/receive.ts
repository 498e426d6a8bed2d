import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { z } from "zod";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { addressKey } from "../../core/outbox/outgoing.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { Receipt } from "../../core/wakes/front-end.ts";
import { isSignedWith } from "../../core/wakes/signature.ts";
import { buttonPress, pressKey, sessionStop } from "../../handlers/slack/handle-press.ts";
import {
  slackChangeEvent,
  slackConversation,
  slackMessageEvent,
  slackMessageKey,
} from "../../handlers/slack/slack-message.ts";

const MAX_AGE_MS = 5 * MINUTE_MS;

// These two are compiled, since Slack waits for them.
const envelope = z.compile(
  z.object({
    type: z.string(),
    challenge: z.string().optional(),
    event_id: z.string().optional(),
    api_app_id: z.string().optional(),
    event: z
      .custom<Record<string, unknown> & { type: string; message?: { app_id?: string } }>(
        (event) => typeof Object(event).type === "string",
      )
      .optional(),
  }),
);

const messagePlace = z.compile(slackMessageEvent.pick({ type: true, channel: true, ts: true, thread_ts: true }));

/** Bolt's own check computes three HMACs where one will do, which took a quarter of an acknowledgement's time. */
export function verifySlackSignature(
  signingSecret: string | undefined,
  body: string,
  headers: IncomingHttpHeaders,
): void {
  if (!signingSecret)
    throw new Refusal("UNAUTHORIZED", "Slack is connected by Socket Mode only: SLACK_SIGNING_SECRET is not set.");
  const seconds = headers["x-slack-request-timestamp"];
  const isFresh = Date.now() - Number(seconds) * SECOND_MS <= MAX_AGE_MS;
  if (isFresh && isSignedWith(signingSecret, `v0:${seconds}:${body}`, headers["x-slack-signature"], "v0=")) return;
  throw new Refusal("UNAUTHORIZED", "The signature is wrong or over five minutes old. Check SLACK_SIGNING_SECRET.");
}

const laneOf = (place: Parameters<typeof slackConversation>[0]): string => addressKey(slackConversation(place));

/** Names a verified body, and gives it its conversation's lane. A button's press comes over HTTP as a form. */
export function toSlackReceipt(received: string): Receipt {
  const body = received.startsWith("payload=") ? (new URLSearchParams(received).get("payload") ?? "") : received;
  const payload = parseBody(envelope, body);
  const { type, event } = payload;
  if (type === "url_verification") return { answer: JSON.stringify({ challenge: payload.challenge }) };
  const named = (key = payload.event_id ?? hash("sha256", body), lane = "slack", kept = body): Receipt => ({
    delivery: { key, lane, event: event?.type ?? type, body: kept },
  });

  if (event?.subtype === "message_changed" || event?.subtype === "message_deleted") {
    const change = slackChangeEvent.safeParse(event).data;
    // Every edit of a status message comes back as one of these.
    if (payload.api_app_id && event.message?.app_id === payload.api_app_id) return { answer: "{}" };
    return named(undefined, change && laneOf({ channel: change.channel, ...change.previous_message }));
  }
  const message = messagePlace.safeParse(event).data;
  if (message) return named(slackMessageKey(message.channel, message.ts), laneOf(message));
  const { response_url: _letsAnyonePost, ...whole } = JSON.parse(body);
  const press = (event ? sessionStop.safeParse(event) : buttonPress.safeParse(whole)).data;
  return named(press && pressKey(press), press && laneOf(press), JSON.stringify(whole));
}
