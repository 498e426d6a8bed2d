import { and, eq, lte, sql } from "drizzle-orm";
import { fromNow, MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { imageBuilds } from "../images/tables.ts";
import { layers, machines } from "../machines/tables.ts";
import { snapshotBuilds } from "../snapshots/tables.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { toolCaches } from "../tool-caches/tables.ts";

const CHECK_EVERY_MS = 10 * MINUTE_MS;

/** A layer must be found unused twice in a row, since a machine may have been about to start on it the first time. */
async function collectIfUnused(hub: Hub, id: string): Promise<void> {
  const isUsed = sql<boolean>`exists (
    select from ${machines} where ${machines.snapshot} = ${id} or ${machines.image}->>'layer' = ${id}
      or ${machines.caches} @> jsonb_build_array(jsonb_build_object('layer', ${id}::text))
    union all select from ${snapshotBuilds} where ${snapshotBuilds.layer} = ${id}
    union all select from ${imageBuilds} where ${imageBuilds.layer} = ${id}
    union all select from ${toolCaches} where ${toolCaches.layer} = ${id})`;
  const isDue = and(eq(layers.id, id), lte(layers.checkAt, hub.clock.now()));
  const [layer] = await hub.db.select().from(layers).where(isDue);
  const [checked] = await hub.db
    .update(layers)
    .set({ wasUnused: sql`not ${isUsed}`, checkAt: fromNow(hub.clock, CHECK_EVERY_MS) })
    .where(isDue)
    .returning();
  if (!layer?.wasUnused || !checked?.wasUnused) return;
  await hub.machines.removeLayer(id);
  await hub.db.delete(layers).where(eq(layers.id, id));
}

export const collectLayersJob: Job = {
  queue: "layer-collection",
  concurrency: 1,
  run: collectIfUnused,
  findDue: seldomRows(MINUTE_MS, layers.id, (hub) => lte(layers.checkAt, hub.clock.now())),
};
