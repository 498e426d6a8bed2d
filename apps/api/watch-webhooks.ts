import { randomUUID } from "node:crypto";
import { ORPCError } from "@orpc/server";
import { Refusal, RetryLater } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { offerToWatches } from "../../core/watches/offer.ts";
import { webhookTarget } from "../../core/watches/triggers.ts";
import { readBody } from "./read-body.ts";
import { sendJson } from "./route.ts";

const MAX_BODY_BYTES = 2 ** 20;

/** POST /webhooks/watch/TOKEN. Anything else is refused, so that a link preview wakes nothing. */
export function watchWebhookRoute(hub: Hub): HttpRoute {
  return async (request, response, token) => {
    if (request.method !== "POST") throw new Refusal("BAD_REQUEST", "Call this webhook with POST.");
    const text = new TextDecoder().decode(await readBody(request, MAX_BODY_BYTES)) || "(no body)";
    const key = String(request.headers["idempotency-key"] ?? randomUUID()).slice(0, 200);
    const watching = await offerToWatches(hub, { kind: "webhook", targets: [webhookTarget(token)], key, text }).catch(
      (error) => {
        throw error instanceof RetryLater ? new ORPCError("TOO_MANY_REQUESTS", { message: error.message }) : error;
      },
    );
    if (watching === 0) throw new Refusal("NOT_FOUND", "Nothing is watching this address. The watch may have expired.");
    sendJson(response, 200, "{}");
  };
}
