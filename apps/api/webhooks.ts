import { ORPCError } from "@orpc/server";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import type { HttpRoute } from "../../core/platform.ts";
import { createIntake } from "../../core/wakes/intake.ts";
import { readBody } from "./read-body.ts";
import { sendJson } from "./route.ts";
import { watchWebhookRoute } from "./watch-webhooks.ts";

/** POST /webhooks/PLATFORM: verify, store, and only then answer. */
export function webhookRoute(hub: Hub): HttpRoute {
  const store = createIntake(hub);
  const toWatch = watchWebhookRoute(hub);
  return async (request, response, platform) => {
    if (platform.startsWith("watch/")) return toWatch(request, response, platform.slice("watch/".length));
    const frontEnd = hub.frontEnds.get(platform);
    if (!frontEnd) throw new Refusal("NOT_FOUND", "That platform is not connected: the hub has no credentials for it.");
    const body = await readBody(request, frontEnd.maxBodyBytes);
    const receipt = await frontEnd.receive(body.toString(), request.headers);
    if ("answer" in receipt) return sendJson(response, 200, receipt.answer);
    try {
      await store(platform, receipt.delivery);
    } catch (cause) {
      throw new ORPCError("SERVICE_UNAVAILABLE", {
        message: "The delivery could not be stored. Send it again.",
        cause,
      });
    }
    response.writeHead(200, { "content-length": 0 }).end();
  };
}
