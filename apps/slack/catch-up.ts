// Catching up is a tree of deliveries: the workspace, then each channel, then each thread with news. So it survives a
// crash and waits out rate limits like any other. What it finds is stored under the keys that Slack's own copies have.
import { and, desc, eq, gt, like, sql } from "drizzle-orm";
import { DAY_MS, fromNow } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";
import { projectRoutes } from "../../core/projects/tables.ts";
import { threads } from "../../core/threads/tables.ts";
import { conversations } from "../../core/wakes/tables.ts";
import type { WakeOutcome } from "../../core/wakes/wake-event.ts";
import { watches } from "../../core/watches/tables.ts";
import { isOwn } from "../../handlers/slack/slack-message.ts";
import { unlessRefused } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { readReplies } from "./history.ts";
import { toSlackReceipt } from "./receive.ts";

export const CATCH_UP_EVENT = "catch_up";
const FOLLOWED_MS = 14 * DAY_MS;
const MAX_FOLLOWED = 1000;
const CHANNEL_MESSAGES = 500;

export interface Gap {
  /** Names one catching up. */
  round: string;
  /** A Slack timestamp. They all have as many digits, so they compare as text. */
  since: string;
  channel?: string;
  /** With a channel alone: the threads that are followed there. */
  followed?: string[];
  threadTs?: string;
}

export function askToCatchUp({ store }: SlackConnection, gap: Gap): Promise<void> {
  const key = [CATCH_UP_EVENT, gap.round, gap.channel, gap.threadTs].join(":");
  return store("slack", { key, lane: `slack:${CATCH_UP_EVENT}`, event: CATCH_UP_EVENT, body: JSON.stringify(gap) });
}

/** The latest first. */
async function findFollowed(hub: Hub): Promise<{ channel: string; threadTs: string }[]> {
  // As a join, this would read every conversation that there has been.
  const itsKeys = hub.db
    .select({ key: conversations.key })
    .from(conversations)
    .where(and(eq(conversations.threadId, threads.id), like(conversations.key, "slack:%")));
  const rows = await hub.db
    .select({ keys: sql<string[]>`array${itsKeys}` })
    .from(threads)
    .where(gt(threads.activeAt, fromNow(hub.clock, -FOLLOWED_MS)))
    .orderBy(desc(threads.activeAt));
  return rows
    .flatMap(({ keys }) => keys.map((key) => key.split(":")))
    .map(([, channel = "", threadTs = ""]) => ({ channel, threadTs }));
}

async function storeMissed(
  slack: SlackConnection,
  { channel, since }: Gap,
  messages: { ts?: string; user?: string }[],
) {
  const bot = await slack.directory.bot();
  const stored = messages
    .filter((message) => (message.ts ?? "") > since && !isOwn(message, bot))
    .map((message) => ({
      type: "event_callback",
      team_id: bot.teamId,
      event: { ...message, type: "message", channel },
    }))
    .map((body) => toSlackReceipt(JSON.stringify(body)))
    .map((receipt) => "delivery" in receipt && slack.store("slack", receipt.delivery));
  await Promise.all(stored);
}

async function findChannels(hub: Hub): Promise<Partial<Gap>[]> {
  const routed = await hub.db
    .select({ channel: projectRoutes.place })
    .from(projectRoutes)
    .where(eq(projectRoutes.platform, "slack"));
  const watched = await hub.db
    .select({ channel: watches.target })
    .from(watches)
    .where(and(eq(watches.kind, "slack"), eq(watches.isEnabled, true)));
  const followed = await findFollowed(hub);
  const byChannel = Map.groupBy(followed, ({ channel }) => channel);
  const channels = new Set([...followed.slice(0, MAX_FOLLOWED), ...routed, ...watched].map(({ channel }) => channel));
  return [...channels].map((channel) => ({
    channel,
    followed: byChannel
      .get(channel)
      ?.slice(0, MAX_FOLLOWED)
      .map(({ threadTs }) => threadTs),
  }));
}

/** Stores a channel's new messages, and gives the threads that may have new replies. */
async function readChannel(slack: SlackConnection, gap: Gap, channel: string): Promise<Partial<Gap>[]> {
  const history = await slack.client.conversations.history({ channel, limit: CHANNEL_MESSAGES }).catch(unlessRefused);
  const messages = history?.messages?.toReversed() ?? [];
  await storeMissed(slack, gap, messages);

  // Any thread may hold a first mention. Of a followed one that began before these messages, nothing is known.
  const roots = new Set<string | undefined>([...(gap.followed ?? []), ...messages.map(({ ts }) => ts)]);
  for (const { ts, latest_reply: latest = "" } of messages) if (latest <= gap.since) roots.delete(ts);
  return [...roots].map((threadTs) => ({ threadTs }));
}

export async function catchUp(slack: SlackConnection, gap: Gap): Promise<WakeOutcome> {
  const { round, since, channel, threadTs: ts } = gap;
  if (channel && ts) {
    await storeMissed(slack, gap, await readReplies(slack.client, { channel, ts, oldest: since }));
  } else {
    const places = channel ? await readChannel(slack, gap, channel) : await findChannels(slack.hub);
    await Promise.all(places.map((place) => askToCatchUp(slack, { round, since, channel, ...place })));
  }
  return { decision: "control", reason: `Looked for what was missed in ${channel ?? "the workspace"}` };
}
