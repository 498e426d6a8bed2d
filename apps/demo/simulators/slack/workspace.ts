import type { Clock } from "../../../../core/clock.ts";
import type { SlackUser } from "../../../../handlers/slack/standing.ts";

export const TEAM_ID = "T0SIM";
export const BOT = { userId: "U0CAPY", botId: "B0CAPY", appId: "A0CAPY", name: "capy" };

const MEMBER = { team_id: TEAM_ID, is_email_confirmed: true };

export interface Block {
  type: string;
  text?: unknown;
  elements?: { action_id?: string; value?: string; [field: string]: unknown }[];
  [field: string]: unknown;
}

export interface FileInfo {
  id: string;
  name: string;
  [field: string]: unknown;
}

export interface StoredMessage {
  channel: string;
  ts: string;
  thread_ts?: string;
  user?: string;
  bot_id?: string;
  app_id?: string;
  subtype?: string;
  text: string;
  blocks?: Block[];
  attachments?: object[];
  files?: FileInfo[];
  edited?: { ts: string };
  metadata?: { event_type: string; event_payload: Record<string, unknown> };
  reactions?: string[];
}

/** As in Slack's older ids: D is a direct message, G a private channel, and anything else is public. */
export const channelType = (channel: string): string => ({ D: "im", G: "group" })[channel.charAt(0)] ?? "channel";

/** What the simulated workspace holds. */
export class Workspace {
  readonly messages: StoredMessage[] = [];
  /** Messages that only one person sees. */
  readonly ephemerals: { channel: string; thread_ts?: string; user: string; text: string }[] = [];
  readonly files = new Map<string, { info: FileInfo; bytes: Uint8Array }>();
  /** A channel that is not here is named after its id, and has everyone in it. */
  readonly channels = new Map<string, { name: string; members?: string[]; isPrivate?: boolean }>();
  /** Slack's own agent status: each one set, by "channel:ts". */
  readonly agentStatuses = new Map<string, string[]>();
  hasAgentSessions = true;
  readonly users = new Map<string, SlackUser>([
    ["U0MEMBER", { ...MEMBER, profile: { real_name: "Demo Member", email: "member@example.com" } }],
    ["U0SECOND", { ...MEMBER, profile: { real_name: "Second Member", email: "second@example.com" } }],
    ["U0GUEST", { team_id: TEAM_ID, is_restricted: true, profile: { real_name: "Demo Guest" } }],
    ["U0OUTSIDER", { team_id: "T0OTHER", profile: { real_name: "Demo Outsider" } }],
    ["U0OTHERBOT", { team_id: TEAM_ID, is_bot: true, profile: { real_name: "Alert Bot" } }],
    [BOT.userId, { team_id: TEAM_ID, is_bot: true, name: BOT.name }],
  ]);
  #lastMicros = 0;
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  nextTimestamp(): string {
    this.#lastMicros = Math.max(this.#lastMicros + 1, this.#clock.now().getTime() * 1000);
    return String(this.#lastMicros).replace(/\d{6}$/, ".$&");
  }

  add(message: Omit<StoredMessage, "ts">): StoredMessage {
    const stored = { ...message, ts: this.nextTimestamp() };
    this.messages.push(stored);
    return stored;
  }

  remove(message: StoredMessage): void {
    this.messages.splice(this.messages.indexOf(message), 1);
  }

  find(channel: string | undefined, ts: string | undefined): StoredMessage | undefined {
    return this.messages.findLast((message) => message.channel === channel && message.ts === ts);
  }

  thread(channel: string | undefined, ts: string | undefined): StoredMessage[] {
    return this.messages.filter((message) => message.channel === channel && (message.thread_ts ?? message.ts) === ts);
  }
}
