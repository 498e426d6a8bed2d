import { hash } from "node:crypto";
import { WebAPIRateLimitedError } from "@slack/web-api";
import { eq } from "drizzle-orm";
import { MINUTE_MS } from "../../core/clock.ts";
import type { Address, Progress } from "../../core/outbox/outgoing.ts";
import { slackThreadOf } from "../../handlers/slack/slack-message.ts";
import { setAgentStatus } from "./agent-status.ts";
import { slackErrorCode } from "./client.ts";
import type { SlackConnection } from "./connection.ts";
import { type Content, findMarked, postMarked } from "./post.ts";
import { isUnderWay, renderLive } from "./render-live.ts";
import { type LiveMessage, slackLiveMessages as live } from "./tables.ts";

/** Slack's "processing" lapses after an hour. */
const STATUS_RENEWAL_MS = 30 * MINUTE_MS;

const save = ({ hub }: SlackConnection, { key }: LiveMessage, values: Partial<LiveMessage>) =>
  hub.db.update(live).set(values).where(eq(live.key, key));

async function showAgentStatus(slack: SlackConnection, to: Address, row: LiveMessage, item: Progress): Promise<void> {
  const now = slack.hub.clock.now();
  const agentStatus = isUnderWay(item) ? "processing" : "active";
  const isLapsing = isUnderWay(item) && now.getTime() - (row.agentStatusAt?.getTime() ?? 0) > STATUS_RENEWAL_MS;
  if (agentStatus === (row.agentStatus ?? "active") && !isLapsing) return;
  // Noted first: if the call's answer is lost, the status must still be cleared at the end.
  if (isUnderWay(item)) await save(slack, row, { agentStatus });
  await setAgentStatus(slack, to, agentStatus, item.title);
  await save(slack, row, { agentStatus, agentStatusAt: now });
}

async function postFirst(slack: SlackConnection, to: Address, row: LiveMessage, content: Content) {
  const { item, key } = row;
  // A turn that ended before anything was shown needs no status: its answer says it all.
  if (item.type === "progress" && !isUnderWay(item) && item.waitingOn.length === 0) return undefined;
  await save(slack, row, { postingSince: slack.hub.clock.now() });
  return postMarked(slack, to, item.type === "progress" ? "status" : "card", key, content).catch(async (error) => {
    if (error instanceof WebAPIRateLimitedError) await save(slack, row, { postingSince: null });
    throw error;
  });
}

async function showMessage(slack: SlackConnection, to: Address, row: LiveMessage): Promise<void> {
  const content = renderLive(row.item, row.threadId ?? undefined);
  const shown = hash("sha1", JSON.stringify(content));
  if (shown === row.shown) return;
  const ts = row.ts ?? (row.postingSince && (await findMarked(slack, to, row.postingSince)).get(row.key));
  if (ts) {
    await slack.client.chat.update({ channel: slackThreadOf(to).channel, ts, ...content }).catch((error) => {
      // Whoever deleted it does not want it back.
      if (slackErrorCode(error) !== "message_not_found") throw error;
    });
  }
  await save(slack, row, { ts: ts ?? (await postFirst(slack, to, row, content)), shown, postingSince: null });
}

/** Brings Slack up to the latest note of a status or a card. */
export async function showLive(slack: SlackConnection, to: Address, key: string): Promise<void> {
  const [row] = await slack.hub.db.select().from(live).where(eq(live.key, key));
  if (!row) return;
  const attempts = await Promise.allSettled([
    showMessage(slack, to, row),
    row.item.type === "progress" && showAgentStatus(slack, to, row, row.item),
  ]);
  for (const attempt of attempts) if (attempt.status === "rejected") throw attempt.reason;
}
