import { and, eq, inArray } from "drizzle-orm";
import { orIfRefused } from "../../core/errors.ts";
import { deliveries } from "../../core/wakes/tables.ts";
import { PLATFORM } from "../../handlers/github/address.ts";
import type { GitHub } from "./connection.ts";

/**
 * Asks GitHub to send again whatever it has logged since `since` and the hub has not stored. The log's own verdicts
 * are no guide, since a proxy may have answered for the hub.
 */
export async function askForMissedDeliveries({ hub, app }: GitHub, since: Date): Promise<void> {
  const missed: { id: number | bigint }[] = [];
  for await (const { data } of app.paginate.iterator(app.apps.listWebhookDeliveries, { per_page: 100 })) {
    const recent = data.filter(({ delivered_at }) => new Date(delivered_at) >= since);
    // Asking again for a redelivery that failed would never end, for a hub that GitHub cannot reach.
    const firsts = recent.filter(({ redelivery }) => !redelivery);
    const isLogged = and(
      eq(deliveries.platform, PLATFORM),
      inArray(
        deliveries.key,
        firsts.map(({ guid }) => guid),
      ),
    );
    const stored = await hub.db.select({ key: deliveries.key }).from(deliveries).where(isLogged);
    missed.push(...firsts.filter(({ guid }) => !stored.some(({ key }) => key === guid)));
    if (recent.length < data.length) break;
  }
  for (const { id } of missed.reverse()) {
    // The id may be too large for a number, and goes into the path as it came.
    await app
      .request("POST /app/hook/deliveries/{id}/attempts", { id: String(id) })
      .catch(orIfRefused("NOT_FOUND", "BAD_REQUEST"));
  }
}
