import type { PlatformPerson } from "../access/people.ts";
import type { User } from "../access/tables.ts";
import type { Address } from "../outbox/outgoing.ts";
import type { DeliveryMode } from "../threads/entry.ts";
import type { Thread } from "../threads/tables.ts";

export const MAX_MESSAGE_CHARACTERS = 200_000;

/** A thread, or the conversation that talks to one. */
export type Target = { threadId: string } | { conversation: Address };

export type Author = { user: User } | { person: PlatformPerson };

/** Something said before the agent was asked, which it reads as background. */
export interface EarlierMessage {
  key: string;
  authorName: string;
  text: string;
  sentAtMicros: number;
}

/** How to start a thread, for a message that asks for the agent where there may be none yet. */
export interface ThreadStart {
  /** The names of the place, such as a channel, by which a project may have claimed it. */
  places?: string[];
  projectKey?: string;
  title?: string;
  model?: string;
  earlier?: EarlierMessage[];
}

export interface MessageEvent {
  type: "message";
  /** The same for every copy of this message. */
  key: string;
  target: Target;
  source: string;
  author: Author;
  text: string;
  delivery: DeliveryMode;
  sentAtMicros: number;
  replyTo?: Address;
  /** The platform's name for the message, to acknowledge it by. */
  messageRef?: string;
  start?: ThreadStart;
}

/** Whatever else the message said is kept for the next turn to read. */
export interface StopEvent extends Omit<MessageEvent, "type" | "delivery" | "start"> {
  type: "stop";
}

/** Something happened that no person said: its text reaches the agent as data. */
export interface NewsEvent {
  type: "news";
  key: string;
  target: Target;
  source: string;
  text: string;
}

export type WakeEvent = MessageEvent | StopEvent | NewsEvent;

/** A parked delivery is looked at again when its conversation gets a thread. */
export type Decision = DeliveryMode | "context" | "stop" | "ignore" | "park";

export interface Verdict {
  decision: Decision;
  reason: string;
}

export interface WakeOutcome extends Verdict {
  thread?: Thread;
  messageId?: string;
}

export const toMicros = (date: Date): number => date.getTime() * 1000;
