import { randomUUID } from "node:crypto";
import { and, eq, isNotNull, lt, lte } from "drizzle-orm";
import { DAY_MS, fromNow } from "../clock.ts";
import { cutMiddle } from "../cut-middle.ts";
import { type Change, inChange } from "../store/change.ts";
import { type Job, SWEEP_LIMIT } from "../store/jobs.ts";
import { reportKeyPrefix, reportWatch } from "./report-watch.ts";
import { runAutomation } from "./run-automation.ts";
import { sightings, type Watch, watches } from "./tables.ts";
import { nextRun } from "./triggers.ts";

const BURST_CHARACTERS = 40_000;

async function takeSightings({ hub, tx }: Change, watch: Watch): Promise<string> {
  const isUnreported = and(eq(sightings.watchId, watch.id), isNotNull(sightings.text));
  const seen = await tx.select().from(sightings).where(isUnreported).orderBy(sightings.id);
  await tx.update(sightings).set({ text: null }).where(isUnreported);
  // An automation never expires. No delivery is replayed once it has itself been forgotten.
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_DELIVERY_KEEP_DAYS * DAY_MS);
  await tx.delete(sightings).where(and(eq(sightings.watchId, watch.id), lt(sightings.at, keptSince)));
  const share = Math.max(200, Math.floor(BURST_CHARACTERS / seen.length));
  return cutMiddle(seen.map(({ text }) => cutMiddle(text ?? "", share)).join("\n---\n"), BURST_CHARACTERS * 2);
}

async function fire(change: Change, id: string): Promise<void> {
  const { hub, tx } = change;
  const now = hub.clock.now();
  const [watch] = await tx
    .select()
    .from(watches)
    .where(and(eq(watches.id, id), lte(watches.dueAt, now)))
    .for("update");
  if (!watch) return;
  const { kind, threadId, expiresAt } = watch;
  const seen = await takeSightings(change, watch);
  const key = `${reportKeyPrefix(watch)}${randomUUID()}`;
  const isThis = eq(watches.id, id);

  if (watch.prompt !== null) {
    const ran = watch.isEnabled && (seen || kind === "schedule") ? await runAutomation(change, watch, key, seen) : {};
    await tx
      .update(watches)
      .set({ ...ran, dueAt: kind === "schedule" ? nextRun(watch.target, watch.timeZone, now) : null })
      .where(isThis);
    return;
  }
  const isOver = expiresAt !== null && expiresAt <= now;
  await (isOver ? tx.delete(watches).where(isThis) : tx.update(watches).set({ dueAt: expiresAt }).where(isThis));
  if (threadId && (seen || isOver)) await reportWatch(change, watch, threadId, { key, seen, isOver });
}

export const watchesJob: Job = {
  queue: "watches",
  concurrency: 8,
  run: (hub, id) => inChange(hub, (change) => fire(change, id)),
  async findDue(hub) {
    const due = await hub.db
      .select({ id: watches.id })
      .from(watches)
      .where(lte(watches.dueAt, hub.clock.now()))
      .orderBy(watches.dueAt)
      .limit(SWEEP_LIMIT);
    return due.map(({ id }) => ({ id, version: 0 }));
  },
};
