import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { isValidSlackRequest } from "@slack/bolt";
import { z } from "zod";
import { Refusal } from "../../core/errors.ts";
import { addressKey } from "../../core/outbox/outgoing.ts";
import { parseBody, type Receipt } from "../../core/wakes/front-end.ts";
import { slackConversation, slackMessageEvent, slackMessageKey } from "../../handlers/slack/slack-message.ts";

const envelope = z.object({
  type: z.string(),
  challenge: z.string().optional(),
  event_id: z.string().optional(),
  event: z.looseObject({ type: z.string() }).optional(),
});

export function verifySlackSignature(
  signingSecret: string | undefined,
  body: string,
  headers: IncomingHttpHeaders,
): void {
  if (!signingSecret)
    throw new Refusal("UNAUTHORIZED", "Slack is connected by Socket Mode only: SLACK_SIGNING_SECRET is not set.");
  const signed = {
    "x-slack-signature": String(headers["x-slack-signature"]),
    "x-slack-request-timestamp": Number(headers["x-slack-request-timestamp"]),
  };
  if (isValidSlackRequest({ signingSecret, body, headers: signed })) return;
  throw new Refusal("UNAUTHORIZED", "The signature is wrong or over five minutes old. Check SLACK_SIGNING_SECRET.");
}

/** Names a verified body of the Events API. */
export function toSlackReceipt(body: string): Receipt {
  const { type, challenge, event_id: eventId, event } = parseBody(envelope, body);
  if (type === "url_verification") return { answer: JSON.stringify({ challenge }) };
  const message = slackMessageEvent.safeParse(event).data;
  const key = message ? slackMessageKey(message.channel, message.ts) : (eventId ?? hash("sha256", body));
  const lane = message ? addressKey(slackConversation(message)) : "slack";
  return { delivery: { key, lane, event: event?.type ?? type, body } };
}
