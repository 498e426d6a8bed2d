import { randomUUID } from "node:crypto";
import { ORPCError } from "@orpc/server";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { MAX_UNREPORTED, offerToWatches } from "../../core/watches/offer.ts";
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
    const { watching, overflowing } = await offerToWatches(hub, {
      kind: "webhook",
      targets: [webhookTarget(token)],
      key,
      text,
    });
    if (watching === 0) throw new Refusal("NOT_FOUND", "Nothing is watching this address. The watch may have expired.");
    if (overflowing > 0)
      throw new ORPCError("TOO_MANY_REQUESTS", {
        message: `${MAX_UNREPORTED} calls are already waiting to be read. Try again in a few seconds.`,
      });
    sendJson(response, 200, "{}");
  };
}
