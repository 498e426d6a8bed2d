// Slack allows about 50 edits a minute in a whole workspace, and an answer must never wait behind one. So a status or
// a card is only noted in the conversation's lane. A second lane then brings Slack up to the latest note.
import { and, eq, ne, sql } from "drizzle-orm";
import type { Progress, PullRequestCard, Sending } from "../../core/outbox/outgoing.ts";
import { post } from "../../core/outbox/post.ts";
import { fullLabel } from "../../core/pull-requests/names.ts";
import { inChange } from "../../core/store/change.ts";
import type { SlackConnection } from "./connection.ts";
import { showLive } from "./show-live.ts";
import { slackLiveMessages as live } from "./tables.ts";

const LIVE_LANE = ":live";

type LiveItem = Progress | PullRequestCard;

function note({ hub }: SlackConnection, { to, threadId }: Sending, key: string, item: LiveItem): Promise<void> {
  return inChange(hub, async (change) => {
    const row = { key, conversation: to.id, threadId, item };
    await change.tx.insert(live).values(row).onConflictDoUpdate({ target: live.key, set: row });
    // What an earlier turn waited on is out of date once a later one reports.
    const isOutdated = and(
      eq(live.conversation, to.id),
      ne(live.key, key),
      sql`${live.threadId} = ${threadId} and ${live.item} -> 'waitingOn' <> '[]'`,
    );
    const outdated =
      item.type === "progress"
        ? await change.tx
            .update(live)
            .set({ item: sql`${live.item} || '{"waitingOn": []}'` })
            .where(isOutdated)
            .returning()
        : [];
    for (const changed of [...outdated, row])
      await post(change, { ...to, id: to.id + LIVE_LANE }, changed.item, threadId ?? undefined);
  });
}

export function sendLive(slack: SlackConnection, sending: Sending, item: LiveItem): Promise<void> {
  const { to } = sending;
  const subject = item.type === "progress" ? `${item.code}:${item.turn}` : fullLabel(item);
  const key = `${to.id.replace(LIVE_LANE, "")}:${subject}`;
  return to.id.endsWith(LIVE_LANE) ? showLive(slack, to, key) : note(slack, sending, key, item);
}
