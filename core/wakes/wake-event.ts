import type { PlatformPerson } from "../access/people.ts";
import type { User } from "../access/tables.ts";
import type { Attachment } from "../attachments/tables.ts";
import type { Address } from "../outbox/outgoing.ts";
import type { NewThread } from "../threads/create-thread.ts";
import type { SendMode } from "../threads/entry.ts";
import type { EarlierMessage, Thread } from "../threads/tables.ts";

export const MAX_MESSAGE_CHARACTERS = 200_000;

/** A thread, or the conversation that talks to one. */
export type Target = { threadId: string } | { conversation: Address };

export type Author = { user: User } | { person: PlatformPerson };

/** How to start a thread, for a message that asks for the agent where there may be none yet. */
export interface ThreadStart
  extends Partial<
    Pick<NewThread, "title" | "kind" | "model" | "machineSize" | "computerId" | "trust" | "checkout" | "home">
  > {
  /** The names of the place, such as a channel, by which a project may have claimed it. */
  places?: string[];
  /** A project's key or id. */
  projectKey?: string;
  /** An existing thread to talk to, in place of a new one. */
  threadCode?: string;
  earlier?: EarlierMessage[];
  /** Only those who speak in the conversation may see the thread. */
  isPrivate?: boolean;
}

/** What all that a person says or does has in common. */
export interface PersonsAct {
  /** The same for every copy of it. */
  key: string;
  target: Target;
  source: string;
  author: Author;
  sentAtMicros: number;
  replyTo?: Address;
  /** The platform's name for the message, to acknowledge it by. */
  messageRef?: string;
}

export interface MessageEvent extends PersonsAct {
  type: "message";
  text: string;
  mode: SendMode;
  /** Set on a mention, which also gets through when the conversation is muted. */
  start?: ThreadStart;
  /** Background that comes with this message, whether or not it starts the thread. */
  context?: EarlierMessage[];
  attachments?: Attachment[];
  awaitsImage?: boolean;
  /** For the thread's turns from now on, unless the message is held. */
  model?: string;
  /** Gives the conversation a new thread in the same project. The text may then be empty. */
  startsAfresh?: boolean;
  /** Shown to the author alone, such as for a mistyped directive. */
  hint?: string;
  /** The `seq` of a message that has been read, in place of which the thread goes on from this one. */
  replacesSeq?: number;
}

export interface StopEvent extends PersonsAct {
  type: "stop";
  /** Set by a Stop button, which must not end a later turn than its own. */
  turn?: number;
  /** Whatever else the message said, which is kept for the next turn. */
  text: string;
}

export interface ControlEvent extends PersonsAct {
  type: "control";
  action: "mute" | "unmute" | "archive" | "status" | "help" | "link";
  text: string;
}

/** The Merge button, or a typed message that is nothing but `!merge`. */
export interface MergeEvent extends PersonsAct {
  type: "merge";
  /** `repository` may be a short name. Unset: the thread's one open pull request. */
  pullRequest?: { repository?: string; number: number };
  /** The commit that a button was shown for. */
  headSha?: string;
}

/** The platform says that a message was changed or, with no text, deleted. It counts until the message is read. */
export interface EditEvent {
  type: "edit";
  /** The key of the message. */
  key: string;
  target: Target;
  text: string | undefined;
  mode?: SendMode;
  /** Interrupts with the message, whatever its mode was, and even if the thread has been stopped since. */
  sendsNow?: boolean;
}

/** Something that no person said to the thread. It never interrupts, and never unarchives. */
export interface NewsEvent {
  type: "news";
  key: string;
  target: Target;
  source: string;
  authorName?: string;
  text: string;
  /** What the settings make of this kind of news. Unset: react. */
  reaction?: { mode: "react" | "context" | "hold" | "ignore"; reason: string };
  /** It is only kept as context if the last message from a person is older than this. */
  maxAgeDays?: number;
  /** The text is to be obeyed, like a parent's brief. Otherwise it reaches the agent as data. */
  isInstruction?: boolean;
  /** It gets a turn to itself, and joins none that is open. */
  isQueued?: boolean;
  /** Where the turn that reads it answers, besides wherever people asked. */
  replyTo?: Address;
  /** From `endWait`. The turn speaks there in place of at home, and may have nothing to say. */
  listeners?: Address[];
}

export type WakeEvent = MessageEvent | StopEvent | ControlEvent | MergeEvent | EditEvent | NewsEvent;

/** A batched delivery is decided later, with others. A parked one is looked at again when its conversation gets a thread. */
export type Decision = SendMode | "context" | "hold" | "stop" | "control" | "batch" | "ignore" | "park";

export interface Verdict {
  decision: Decision;
  reason: string;
  /** How long it stays parked, if that is longer than usual. */
  parkedUntil?: Date;
}

export const noUseFor = (event: string): Verdict => ({
  decision: "ignore",
  reason: `The hub has no use for ${event} events`,
});

export const notAllowed = ({ standing }: PlatformPerson): Verdict => ({
  decision: "ignore",
  reason: `The author (${standing}) has not been allowed by an admin`,
});

export interface WakeOutcome extends Verdict {
  thread?: Thread;
  messageId?: string;
}

export const toMicros = (date: Date): number => date.getTime() * 1000;
