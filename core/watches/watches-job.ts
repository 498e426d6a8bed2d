import { randomUUID } from "node:crypto";
import { and, eq, lt, lte, max } from "drizzle-orm";
import { DAY_MS, fromNow, SECOND_MS } from "../clock.ts";
import { cutMiddle } from "../cut-middle.ts";
import { Refusal, RetryLater } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { type Change, inChange } from "../store/change.ts";
import { dueRows, type Job } from "../store/jobs.ts";
import { type Thread, threads } from "../threads/tables.ts";
import { type ChannelAccess, requireChannelAccess, requireChannelFor } from "./channel-access.ts";
import { unreportedOf } from "./offer.ts";
import { BETWEEN_SIGHTINGS, REPORT_CHARACTERS, reportKeyPrefix, reportWatch } from "./report-watch.ts";
import { runAutomation } from "./run-automation.ts";
import { sightings, type Watch, watches } from "./tables.ts";
import { nextRun } from "./triggers.ts";

const RETRY_MS = 5 * SECOND_MS;

async function takeSightings({ hub, tx }: Change, watch: Watch, upTo: number): Promise<string> {
  const isUnreported = and(unreportedOf(watch.id), lte(sightings.id, upTo));
  const seen = await tx.select().from(sightings).where(isUnreported).orderBy(sightings.id);
  await tx.update(sightings).set({ text: null }).where(isUnreported);
  // An automation never expires. No delivery is replayed once it has itself been forgotten.
  const keptSince = fromNow(hub.clock, -hub.config.ROUSE_DELIVERY_KEEP_DAYS * DAY_MS);
  await tx.delete(sightings).where(and(eq(sightings.watchId, watch.id), lt(sightings.at, keptSince)));
  const whole = seen.map(({ text }) => text).join(BETWEEN_SIGHTINGS);
  if (whole.length <= REPORT_CHARACTERS) return whole;
  const share = Math.max(200, Math.floor(REPORT_CHARACTERS / 2 / seen.length));
  return cutMiddle(seen.map(({ text }) => cutMiddle(text ?? "", share)).join(BETWEEN_SIGHTINGS), REPORT_CHARACTERS);
}

/** People leave channels, and channels turn private, so Slack is asked again before each report. */
function askSlack(hub: Hub, { id, prompt, ownerId, target }: Watch, thread?: Thread): Promise<ChannelAccess | Refusal> {
  const ask = prompt === null ? requireChannelFor : requireChannelAccess;
  return ask(hub, ownerId, target, thread).catch(async (error) => {
    if (error instanceof Refusal) return error;
    // Or every sweep would ask again, and keep a rate limit from lifting.
    const dueAt = fromNow(hub.clock, error instanceof RetryLater ? error.delayMs : RETRY_MS);
    await hub.db.update(watches).set({ dueAt }).where(eq(watches.id, id));
    throw error;
  });
}

/** `access` was asked after the sighting `upTo`, and does not vouch for later ones, which get a round of their own. */
async function fire(
  change: Change,
  id: string,
  upTo: number,
  access: ChannelAccess | Refusal | undefined,
): Promise<void> {
  const { hub, tx } = change;
  const now = hub.clock.now();
  const [watch] = await tx
    .select()
    .from(watches)
    .where(and(eq(watches.id, id), lte(watches.dueAt, now)))
    .for("update");
  if (!watch) return;
  const { kind, threadId, expiresAt } = watch;
  const seen = await takeSightings(change, watch, upTo);
  const againAt = (await tx.$count(sightings, unreportedOf(id))) > 0 ? now : null;
  const key = `${reportKeyPrefix(watch)}${randomUUID()}`;
  const isThis = eq(watches.id, id);

  if (access instanceof Refusal) {
    if (watch.prompt !== null)
      return void (await tx.update(watches).set({ isEnabled: false, dueAt: null }).where(isThis));
    await tx.delete(watches).where(isThis);
    if (threadId) await reportWatch(change, watch, threadId, { key, seen: "", ending: `has ended. ${access.message}` });
    return;
  }
  if (watch.prompt !== null) {
    const isToRun = watch.isEnabled && (seen || kind === "schedule");
    const ran = isToRun ? await runAutomation(change, watch, key, seen, access) : {};
    await tx
      .update(watches)
      .set({ ...ran, dueAt: kind === "schedule" ? nextRun(watch.target, watch.timeZone, now) : againAt })
      .where(isThis);
    return;
  }
  const isOver = expiresAt !== null && expiresAt <= now;
  await (isOver
    ? tx.delete(watches).where(isThis)
    : tx
        .update(watches)
        .set({ dueAt: againAt ?? expiresAt })
        .where(isThis));
  const ending = isOver ? "has expired." : undefined;
  if (threadId && (seen || ending)) await reportWatch(change, watch, threadId, { key, seen, ending });
}

export const watchesJob: Job = {
  queue: "watches",
  concurrency: 8,
  async run(hub, id) {
    const [due] = await hub.db
      .select({ watch: watches, thread: threads })
      .from(watches)
      .leftJoin(threads, eq(threads.id, watches.threadId))
      .where(and(eq(watches.id, id), lte(watches.dueAt, hub.clock.now())));
    if (!due) return;
    const [last] = await hub.db
      .select({ id: max(sightings.id) })
      .from(sightings)
      .where(unreportedOf(id));
    // Before the row is locked, or a slow answer would hold up the channel's messages.
    const access = due.watch.kind === "slack" ? await askSlack(hub, due.watch, due.thread ?? undefined) : undefined;
    await inChange(hub, (change) => fire(change, id, last?.id ?? 0, access));
  },
  findDue: dueRows(watches.id, (hub) => lte(watches.dueAt, hub.clock.now()), { orderBy: watches.dueAt }),
};
