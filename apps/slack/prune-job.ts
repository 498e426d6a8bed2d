import { and, lt, sql } from "drizzle-orm";
import { DAY_MS, fromNow, HOUR_MS } from "../../core/clock.ts";
import type { Job } from "../../core/store/jobs.ts";
import { seldom } from "../../core/store/seldom.ts";
import { slackAttempts, slackLiveMessages } from "./tables.ts";

/** Forgets old status messages and attempts. A card stays for as long as its pull request is open. */
export const pruneJob: Job = {
  queue: "slack-prune",
  concurrency: 1,
  async run(hub) {
    const keptSince = fromNow(hub.clock, -hub.config.ROUSE_DELIVERY_KEEP_DAYS * DAY_MS);
    const isOver = sql`${slackLiveMessages.item} ->> 'state' not in ('draft', 'open', 'queued', 'working')`;
    await hub.db.delete(slackLiveMessages).where(and(lt(slackLiveMessages.createdAt, keptSince), isOver));
    await hub.db.delete(slackAttempts).where(lt(slackAttempts.createdAt, keptSince));
  },
  findDue: seldom(HOUR_MS, async () => [{ id: "all", version: 0 }]),
};
