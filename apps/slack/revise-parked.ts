import { and, eq } from "drizzle-orm";
import type { Hub } from "../../core/hub.ts";
import { sealBody } from "../../core/secrets/sealed-bodies.ts";
import { deliveries } from "../../core/wakes/tables.ts";
import type { SlackMessageEvent } from "../../handlers/slack/slack-message.ts";

/**
 * Has a parked message judged again as it now reads or, with no `event`, drops it. An edit that was parked behind it
 * would come too late, since the message sets off a turn. False if it is not parked.
 */
export async function reviseParked(hub: Hub, key: string, event: SlackMessageEvent | undefined): Promise<boolean> {
  const body = event && sealBody(hub.cipher, JSON.stringify({ type: "event_callback", event }));
  const { count } = await hub.db
    .update(deliveries)
    .set(
      body
        ? { state: "pending", availableAt: hub.clock.now(), body }
        : { state: "done", decision: "ignore", reason: "It was deleted while it waited" },
    )
    .where(and(eq(deliveries.platform, "slack"), eq(deliveries.key, key), eq(deliveries.state, "parked")));
  return count > 0;
}
