import { and, eq, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import { unionAll } from "drizzle-orm/pg-core";
import { fromNow, SECOND_MS } from "../clock.ts";
import { cutMiddle } from "../cut-middle.ts";
import { RetryLater } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { storableText } from "../secrets/storable.ts";
import type { Transaction } from "../store/database.ts";
import { messages, threads } from "../threads/tables.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { BETWEEN_SIGHTINGS, isUnreadReport, REPORT_CHARACTERS, rouseForReport } from "./report-watch.ts";
import type { Watch } from "./tables.ts";
import { sightings, type WatchKind, watches } from "./tables.ts";

/** What comes this soon after a first sighting is part of the same wake. */
const BURST_MS = 2 * SECOND_MS;
const SIGHTING_CHARACTERS = 16_000;
const MAX_UNREPORTED = 500;
/** Leaves room in a report for its heading and ending. */
const UNREAD_CHARACTERS = REPORT_CHARACTERS - 10_000;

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

/** A webhook's caller can try again, so no call is cut to make room. A platform's events cannot wait for the agent. */
async function hasRoom(tx: Transaction, watch: Watch): Promise<boolean> {
  if (watch.kind !== "webhook") return (await tx.$count(sightings, unreportedOf(watch.id))) <= MAX_UNREPORTED;
  const { id, threadId } = watch;
  const unread = await unionAll(
    tx.select({ text: sightings.text }).from(sightings).where(unreportedOf(id)),
    tx
      .select({ text: messages.text })
      .from(messages)
      .where(threadId ? isUnreadReport(watch, threadId) : sql`false`),
  );
  return (
    unread.length <= MAX_UNREPORTED &&
    unread.map(({ text }) => text).join(BETWEEN_SIGHTINGS).length <= UNREAD_CHARACTERS
  );
}

async function store(hub: Hub, watch: Watch, key: string, text: string): Promise<void> {
  const settledAt = fromNow(hub.clock, BURST_MS).toISOString();
  await hub.db.transaction(async (tx) => {
    const { count } = await tx
      .update(watches)
      .set({ dueAt: sql`least(${watches.dueAt}, ${settledAt})` })
      .where(eq(watches.id, watch.id));
    if (count === 0) return;
    const added = await tx
      .insert(sightings)
      .values({ watchId: watch.id, key, text, at: hub.clock.now() })
      .onConflictDoNothing();
    if (added.count > 0 && !(await hasRoom(tx, watch)))
      throw new RetryLater("The agent has yet to read the events that came before. Try again later.", BURST_MS);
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
    await store(hub, watch, sighting.key, cutMiddle(masked, SIGHTING_CHARACTERS)).catch(async (error) => {
      if (error instanceof RetryLater && thread) await rouseForReport(hub, watch, thread.id);
      throw error;
    });
  }
  return wanting.length;
}
