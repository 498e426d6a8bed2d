import { and, eq, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { fromNow, SECOND_MS } from "../clock.ts";
import { cutMiddle } from "../cut-middle.ts";
import { RetryLater } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { storableText } from "../secrets/storable.ts";
import { threads } from "../threads/tables.ts";
import { threadMasker } from "../variables/thread-masker.ts";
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
  /** The thread in whose own conversation it was said. What that thread hears of it is not for its watches to decide. */
  ownThreadId?: string | null;
}

type Subject = Pick<Sighting, "kind" | "targets">;

export const unreportedOf = (watchId: string): SQL | undefined =>
  and(eq(sightings.watchId, watchId), isNotNull(sightings.text));

function isLookingAt({ kind, targets }: Subject): SQL | undefined {
  const names = kind === "github" ? targets.map((target) => target.toLowerCase()) : targets;
  return and(eq(watches.kind, kind), inArray(watches.target, names), eq(watches.isEnabled, true));
}

/** For a platform to ask before it spends calls on describing what it saw. */
export async function isWatched(hub: Hub, subject: Subject): Promise<boolean> {
  return (await hub.db.$count(watches, isLookingAt(subject))) > 0;
}

async function store(hub: Hub, watchId: string, key: string, text: string): Promise<void> {
  const settledAt = fromNow(hub.clock, BURST_MS).toISOString();
  await hub.db.transaction(async (tx) => {
    const { count } = await tx
      .update(watches)
      .set({ dueAt: sql`least(${watches.dueAt}, ${settledAt})` })
      .where(eq(watches.id, watchId));
    if (count === 0) return;
    if ((await tx.$count(sightings, unreportedOf(watchId))) >= MAX_UNREPORTED) {
      throw new RetryLater(
        `${MAX_UNREPORTED} events are already waiting to be read. Try again in a few seconds.`,
        BURST_MS,
      );
    }
    await tx.insert(sightings).values({ watchId, key, text, at: hub.clock.now() }).onConflictDoNothing();
  });
}

/** Shows something to the watches and automations that are looking for it, and says how many there were. */
export async function offerToWatches(hub: Hub, sighting: Sighting): Promise<number> {
  const { event = "", ownThreadId } = sighting;
  const candidates = await hub.db
    .select({ watch: watches, thread: threads })
    .from(watches)
    .leftJoin(threads, eq(threads.id, watches.threadId))
    .where(isLookingAt(sighting));
  const wanting = candidates
    .filter(({ watch }) => watch.prompt !== null || watch.threadId !== ownThreadId)
    .filter(({ watch }) => watch.events?.some((wanted) => `${event}.`.startsWith(`${wanted}.`)) ?? true);
  for (const { watch, thread } of wanting) {
    // Before it is cut, since half a secret is not recognized.
    const masked = storableText(await threadMasker(hub, hub.db, thread ?? watch), sighting.text);
    await store(hub, watch.id, sighting.key, cutMiddle(masked, SIGHTING_CHARACTERS));
  }
  return wanting.length;
}
