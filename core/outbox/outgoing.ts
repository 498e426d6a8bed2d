import type { Attachment } from "../attachments/tables.ts";
import type { TurnOutcome } from "../threads/entry.ts";
/** A conversation on a platform. Only that platform's front-end reads the id. */
export interface Address {
  platform: string;
  id: string;
}

/** A turn's state. While it works one comes every few seconds at most; the last comes just before its reply. */
export interface Progress {
  type: "progress";
  /** The same for all of one turn's reports. */
  turn: number;
  code: string;
  title: string;
  /** The thread in the web app, if the hub has an address. */
  url: string | undefined;
  state: "queued" | "working" | TurnOutcome;
  /** What the agent last said between tool calls. */
  thought: string | undefined;
  /** The tool calls since the last report. */
  actions: { tool: string; summary: string }[];
  waitingOn: string[];
}

/** A pull request's state, from the hub's records. Each replaces the one before. */
export interface PullRequestCard {
  type: "pull_request";
  repository: string;
  number: number;
  url: string;
  title: string;
  headSha: string;
  state: "draft" | "open" | "merged" | "closed";
  checks: "none" | "running" | "passed" | "failed";
  review: "none" | "approved" | "changes_requested";
  hasConflict: boolean;
}

export type Outgoing =
  /** The sign that a message has arrived. `messageRef` is the platform's name for it. */
  | { type: "acknowledge"; messageRef: string }
  /** The agent's words, with the links that the hub's own records vouch for. */
  | { type: "reply"; markdown: string; links: { label: string; url: string }[]; isQuestion: boolean }
  /** The hub's own words. `notify` is the platform id of someone to ping; `outcome` is set if they end a turn. */
  | { type: "notice"; markdown: string; notify?: string; outcome?: TurnOutcome; isQuestion?: boolean }
  /** For one person's eyes. A platform that cannot do that shows it to all. */
  | { type: "hint"; markdown: string; externalId: string }
  | { type: "file"; attachment: Attachment; caption: string }
  /** Asks for a merge grant in one step: a button, or the directive to type. */
  | { type: "confirm_merge"; repository: string; number: number; url: string; headSha: string }
  | Progress
  | PullRequestCard;

export interface Sending {
  /** Unique to this item and the same on every attempt, to be hidden in what is posted. */
  marker: string;
  to: Address;
  threadId: string | null;
  item: Outgoing;
  /** An earlier attempt may have got through, so look for the marker before posting. */
  isRepeat: boolean;
  /** Rejects if another worker may be sending this too. Call it just before a post that cannot safely be repeated. */
  requireClaim(): Promise<void>;
  createdAt: Date;
}

export const addressKey = (address: Address): string => `${address.platform}:${address.id}`;

export const withoutRepeats = (addresses: Address[]): Address[] => [
  ...new Map(addresses.map((address) => [addressKey(address), address])).values(),
];

export const isAmong = (addresses: Address[], address: Address): boolean =>
  addresses.some((other) => addressKey(other) === addressKey(address));

/** The platform of an address that is another thread, by its id. */
export const THREAD_PLATFORM = "thread";

export const isOnPlatform = ({ platform }: Address): boolean => platform !== THREAD_PLATFORM;
