import { and, eq, gt } from "drizzle-orm";
import { fromNow, HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import type { GitHub } from "./connection.ts";
import { polls } from "./tables.ts";

/** The row of the polls table that is never due, and says when a webhook last came. */
const WEBHOOKS = "webhooks";

/** Gives the function to call for each webhook, which writes once a minute at most. */
export function createWebhookNoter(hub: Hub): () => Promise<void> {
  let notedAt = new Date(0);
  return async () => {
    if (notedAt > fromNow(hub.clock, -MINUTE_MS)) return;
    const since = hub.clock.now();
    notedAt = since;
    await hub.db
      .insert(polls)
      .values({ key: WEBHOOKS, since })
      .onConflictDoUpdate({ target: polls.key, set: { since } });
  };
}

/** How often to ask GitHub when asking is the only way to hear from it. Nothing while webhooks arrive. */
export async function pollingMs({ hub, settings }: GitHub): Promise<number | undefined> {
  const isRecent = and(eq(polls.key, WEBHOOKS), gt(polls.since, fromNow(hub.clock, -HOUR_MS)));
  const hearsWebhooks = settings.GITHUB_WEBHOOK_SECRET && (await hub.db.$count(polls, isRecent)) > 0;
  return hearsWebhooks ? undefined : settings.GITHUB_POLL_SECONDS * SECOND_MS;
}
