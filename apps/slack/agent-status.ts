import type { Address } from "../../core/outbox/outgoing.ts";
import { slackThreadOf } from "../../handlers/slack/slack-message.ts";
import { unlessRefused } from "./client.ts";
import type { SlackConnection } from "./connection.ts";

export type AgentStatus = "processing" | "active";

/** Slack's own status line and Stop button. A workspace that lacks them refuses, and has the status message. */
export async function setAgentStatus(
  { client }: SlackConnection,
  conversation: Address,
  status: AgentStatus,
  title?: string,
): Promise<void> {
  const { channel, threadTs } = slackThreadOf(conversation);
  await client.agents.sessions
    .setStatus({ channel_id: channel, thread_ts: threadTs, status, title })
    .catch(unlessRefused);
}
