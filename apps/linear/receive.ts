import { hash } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import { LINEAR_WEBHOOK_SIGNATURE_HEADER } from "@linear/sdk/webhooks";
import { z } from "zod";
import { HOUR_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import { parseBody } from "../../core/parse-body.ts";
import type { NewDelivery } from "../../core/wakes/front-end.ts";
import { isSignedWith } from "../../core/wakes/signature.ts";
import { commentEvent, issueIdOf, sessionEvent } from "../../handlers/linear/payloads.ts";

/**
 * Linear's last retry comes some seven hours on, and may be the only copy that arrives. The SDK's own check would
 * refuse it for being over a minute old. A replay does no harm, since it has the key of the first copy.
 */
const MAX_AGE_MS = 8 * HOUR_MS;

const envelope = z.looseObject({ type: z.string(), action: z.string().optional(), webhookTimestamp: z.number() });

/** Both events for one comment share their issue's lane, so they never race. */
export const issueLane = (issueId: string): string => `linear:${issueId}`;

/** By what it is about. `webhookId` is the same for every delivery. */
function nameDelivery({ webhookTimestamp: _, ...payload }: z.infer<typeof envelope>): {
  key: string;
  issueId?: string | null;
} {
  const session = sessionEvent.safeParse(payload).data;
  if (session)
    return {
      key: (session.action === "prompted" && session.agentActivity?.id) || session.agentSession.id,
      issueId: issueIdOf(session),
    };
  const comment = commentEvent.safeParse(payload).data;
  const digest = hash("sha256", JSON.stringify(payload));
  return { key: comment && comment.action !== "update" ? comment.data.id : digest, issueId: comment?.data.issueId };
}

export function receiveFromLinear(secret: string, body: string, headers: IncomingHttpHeaders): NewDelivery {
  if (!isSignedWith(secret, body, headers[LINEAR_WEBHOOK_SIGNATURE_HEADER]))
    throw new Refusal("UNAUTHORIZED", "The signature is wrong. Check LINEAR_WEBHOOK_SECRET.");
  const payload = parseBody(envelope, body);
  if (Math.abs(Date.now() - payload.webhookTimestamp) > MAX_AGE_MS)
    throw new Refusal("UNAUTHORIZED", `The delivery was signed over ${MAX_AGE_MS / HOUR_MS} hours from now.`);

  const { key, issueId } = nameDelivery(payload);
  const event = `${payload.type}.${payload.action}`;
  return { key: `${event}:${key}`, lane: issueLane(issueId ?? "workspace"), event, body };
}
