import { eq, sql } from "drizzle-orm";
import { DAY_MS, fromNow, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { findProjectsWith, hostedRepositories, spelledIn } from "../../core/pull-requests/find-projects.ts";
import { dueJob } from "../../core/store/due-job.ts";
import type { Job } from "../../core/store/jobs.ts";
import { seldom } from "../../core/store/seldom.ts";
import { createIntake } from "../../core/wakes/intake.ts";
import { askForMissedDeliveries } from "./catch-up.ts";
import type { GitHub } from "./connection.ts";
import { forgetOldRemarks } from "./kept-remarks.ts";
import { pollingMs } from "./pace.ts";
import { pollRepository } from "./poll-repository.ts";
import { polls } from "./tables.ts";

/** Every other row that comes due is a repository, whose name has a slash. */
const DELIVERY_LOG = "deliveries";
/** While webhooks arrive, polls are only a safety net. */
const RELAXED_MS = 5 * MINUTE_MS;
/** GitHub keeps deliveries no longer, and an older mention is better left than answered. */
const REACH_MS = 3 * DAY_MS;
/** Finding new repositories reads every project. A first poll reaches back a minute, so nothing is missed meanwhile. */
const DISCOVERY_MS = 10 * SECOND_MS;

async function addNewRepositories({ hub, settings }: GitHub): Promise<[]> {
  const since = fromNow(hub.clock, -MINUTE_MS).toISOString();
  const dueAt = fromNow(hub.clock, settings.GITHUB_POLL_SECONDS * SECOND_MS).toISOString();
  await hub.db.execute(sql`insert into ${polls} (key, since, due_at)
    select distinct lower(name), ${since}::timestamptz, ${dueAt}::timestamptz from ${hostedRepositories} as hosted
    where lower(name) not in (select key from ${polls}) on conflict do nothing`);
  return [];
}

/** A hub that has just started may have been down. */
async function catchUpNow(hub: Hub): Promise<void> {
  const now = hub.clock.now();
  const row = { key: DELIVERY_LOG, since: now, dueAt: now };
  await hub.db
    .insert(polls)
    .values(row)
    .onConflictDoUpdate({ target: polls.key, set: { dueAt: now } });
}

/** Reads each repository, and the app's log of deliveries, for what no webhook has brought. */
export function pollsJob(github: GitHub): Job {
  const store = createIntake(github.hub);

  async function poll(hub: Hub, key: string, since: Date): Promise<{ since: Date; delayMs: number } | undefined> {
    if (key === DELIVERY_LOG) {
      const next = fromNow(hub.clock, -MINUTE_MS);
      await forgetOldRemarks(hub);
      if (github.settings.GITHUB_WEBHOOK_SECRET) await askForMissedDeliveries(github, since);
      return { since: next > since ? next : since, delayMs: RELAXED_MS };
    }
    const [project] = await findProjectsWith(hub.db, key);
    const repository = project && spelledIn(project, key);
    if (!repository) return undefined;
    return {
      since: await pollRepository(github, store, repository, since),
      delayMs: (await pollingMs(github)) ?? RELAXED_MS,
    };
  }

  const job = dueJob("github-polls", polls, async (hub, { key, since }) => {
    const earliest = fromNow(hub.clock, -REACH_MS);
    // Moved a day at a time, so that a quiet repository's query stays the same and is answered with 304.
    const from = since < earliest ? fromNow(hub.clock, DAY_MS - REACH_MS) : since;
    const next = await poll(hub, key, from).catch((err) => {
      if (!(err instanceof Refusal)) throw err;
      hub.log.warn({ err, key }, "GitHub refused a poll");
      return { since, delayMs: RELAXED_MS };
    });
    const isThis = eq(polls.key, key);
    if (!next) await hub.db.delete(polls).where(isThis);
    else
      await hub.db
        .update(polls)
        .set({ since: next.since, dueAt: fromNow(hub.clock, next.delayMs), attempts: 0 })
        .where(isThis);
  });

  const discover = seldom(DISCOVERY_MS, () => addNewRepositories(github));
  let hasCaughtUp = false;
  return {
    ...job,
    async findDue(hub) {
      if (!hasCaughtUp) await catchUpNow(hub);
      hasCaughtUp = true;
      await discover(hub);
      return job.findDue(hub);
    },
  };
}
