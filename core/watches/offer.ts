import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import { fromNow, SECOND_MS } from "../clock.ts";
import { cutMiddle } from "../cut-middle.ts";
import { RetryLater } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { storableText } from "../secrets/storable.ts";
import { sightings, type WatchKind, watches } from "./tables.ts";

/** What comes this soon after a first sighting is part of the same wake. */
const BURST_MS = 2 * SECOND_MS;
const SIGHTING_CHARACTERS = 16_000;
const MAX_UNREPORTED = 500;

export interface Sighting {
  kind: Exclude<WatchKind, "schedule">;
  /** Every name by which it may be watched, such as `owner/repo` and `owner/repo#n`, or a channel's id. */
  targets: string[];
  /** For GitHub: `event.action`, or the event alone. */
  event?: string;
  /** The same for every copy. */
  key: string;
  text: string;
}

/** Shows something to the watches and automations that are looking for it, and says how many there were. */
export async function offerToWatches(hub: Hub, { kind, targets, event = "", key, text }: Sighting): Promise<number> {
  const names = kind === "github" ? targets.map((target) => target.toLowerCase()) : targets;
  const candidates = await hub.db
    .select()
    .from(watches)
    .where(and(eq(watches.kind, kind), inArray(watches.target, names), eq(watches.isEnabled, true)));
  const wanting = candidates.filter(
    ({ events }) => events?.some((wanted) => `${event}.`.startsWith(`${wanted}.`)) ?? true,
  );
  const seen = { key, text: cutMiddle(storableText(hub.masker, text), SIGHTING_CHARACTERS), at: hub.clock.now() };
  const settledAt = fromNow(hub.clock, BURST_MS).toISOString();
  for (const { id } of wanting) {
    await hub.db.transaction(async (tx) => {
      const { count } = await tx
        .update(watches)
        .set({ dueAt: sql`least(${watches.dueAt}, ${settledAt})` })
        .where(eq(watches.id, id));
      if ((await tx.$count(sightings, and(eq(sightings.watchId, id), isNotNull(sightings.text)))) >= MAX_UNREPORTED) {
        throw new RetryLater(
          `${MAX_UNREPORTED} events are already waiting to be read. Try again in a few seconds.`,
          BURST_MS,
        );
      }
      if (count > 0)
        await tx
          .insert(sightings)
          .values({ watchId: id, ...seen })
          .onConflictDoNothing();
    });
  }
  return wanting.length;
}
