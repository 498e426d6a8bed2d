/** A conversation on a platform. Only that platform's front-end reads the id. */
export interface Address {
  platform: string;
  id: string;
}

export type Outgoing =
  /** The sign that a message has arrived. `messageRef` is the platform's name for it. */
  | { type: "acknowledge"; messageRef: string }
  /** The agent's words, with the links that the hub's own records vouch for. */
  | { type: "reply"; markdown: string; links: { label: string; url: string }[] }
  /** The hub's own words. `notify` is the platform id of someone who should be pinged. */
  | { type: "notice"; markdown: string; notify?: string };

export interface Sending {
  /** Unique to this item and the same on every attempt, to be hidden in what is posted. */
  marker: string;
  to: Address;
  threadId: string | null;
  item: Outgoing;
  /** An earlier attempt may have got through, so look for the marker before posting. */
  isRepeat: boolean;
  createdAt: Date;
}

export const addressKey = (address: Address): string => `${address.platform}:${address.id}`;
