import type { IncomingHttpHeaders } from "node:http";
import type { Hub } from "../hub.ts";
import type { Sending } from "../outbox/outgoing.ts";
import type { Delivery } from "./tables.ts";
import type { WakeOutcome } from "./wake-event.ts";

export type NewDelivery = Pick<Delivery, "key" | "lane" | "event" | "body">;

/** What a verified request holds: a delivery to store, or a handshake to answer. */
export type Receipt = { delivery: NewDelivery } | { answer: string };

/** Such as a channel. */
export interface Place {
  isPrivate: boolean;
  hasBot: boolean;
  canBeReadBy(externalId: string): Promise<boolean>;
}

/** A platform where people talk to the hub. */
export interface FrontEnd {
  platform: string;
  maxBodyBytes: number;
  /** Checks the signature and names the delivery, with no call to the platform. Refuses what is forged or malformed. */
  receive(body: string, headers: IncomingHttpHeaders): Receipt | Promise<Receipt>;
  /** Turns a stored delivery into wakes. May run more than once for one delivery. */
  handle(delivery: Delivery): Promise<WakeOutcome>;
  /**
   * Handles the plain replies at the start of a lane's backlog together, and gives their outcomes; none if the first
   * delivery is something else. It keeps a burst from costing a commit a message.
   */
  handleReplies?(backlog: Delivery[]): Promise<WakeOutcome[]>;
  /** Throws `Refusal` when trying again is no use, and `RetryLater` when told to wait. */
  send(sending: Sending): Promise<void>;
  /**
   * Deletes all but the first copy of an item. A worker that stalls in the very act of posting can leave a second one,
   * on a platform that has no idempotency key.
   */
  removeCopies?(sending: Sending): Promise<void>;
  /** False while a lasting connection, such as a socket, is down. */
  isConnected?(): boolean;
  /** How a place stands now, never as remembered. Asked before a watch is set on it, or reports. */
  describePlace?(id: string): Promise<Place>;
}

export function requireFrontEnd(hub: Hub, platform: string): FrontEnd {
  const frontEnd = hub.frontEnds.get(platform);
  if (!frontEnd) throw new Error(`This worker has no credentials for ${platform}`);
  return frontEnd;
}
