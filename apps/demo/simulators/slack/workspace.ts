import type { SlackUser } from "../../../../handlers/slack/standing.ts";

export const TEAM_ID = "T0SIM";
export const BOT = { userId: "U0CAPY", botId: "B0CAPY", name: "capy" };

export interface StoredMessage {
  channel: string;
  ts: string;
  thread_ts?: string;
  user?: string;
  bot_id?: string;
  subtype?: string;
  text: string;
  blocks?: { type: string; text?: unknown }[];
  metadata?: unknown;
  reactions?: string[];
}

/** What the simulated workspace holds. */
export class Workspace {
  readonly messages: StoredMessage[] = [];
  readonly users = new Map<string, SlackUser>([
    ["U0MEMBER", { team_id: TEAM_ID, profile: { real_name: "Demo Member", email: "member@example.com" } }],
    ["U0SECOND", { team_id: TEAM_ID, profile: { real_name: "Second Member", email: "second@example.com" } }],
    ["U0GUEST", { team_id: TEAM_ID, is_restricted: true, profile: { real_name: "Demo Guest" } }],
    ["U0OUTSIDER", { team_id: "T0OTHER", profile: { real_name: "Demo Outsider" } }],
    ["U0OTHERBOT", { team_id: TEAM_ID, is_bot: true, profile: { real_name: "Alert Bot" } }],
    [BOT.userId, { team_id: TEAM_ID, is_bot: true, name: BOT.name }],
  ]);
  #lastMicros = 0;

  add(message: Omit<StoredMessage, "ts">): StoredMessage {
    this.#lastMicros = Math.max(this.#lastMicros + 1, Date.now() * 1000);
    const stored = { ...message, ts: String(this.#lastMicros).replace(/\d{6}$/, ".$&") };
    this.messages.push(stored);
    return stored;
  }

  find(channel: string | undefined, ts: string | undefined): StoredMessage | undefined {
    return this.messages.findLast((message) => message.channel === channel && message.ts === ts);
  }

  thread(channel: string | undefined, ts: string | undefined): StoredMessage[] {
    return this.messages.filter((message) => message.channel === channel && (message.thread_ts ?? message.ts) === ts);
  }
}
