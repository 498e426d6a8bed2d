import { DAY_MS } from "../clock.ts";
import type { Thread } from "../threads/tables.ts";
import type { Decision, EditEvent, NewsEvent, Verdict, WakeEvent } from "./wake-event.ts";

export interface Circumstances {
  now: Date;
  thread: Pick<Thread, "archived" | "isPaused" | "lastPersonAt">;
  /** Whether the thread is open to the event's author, if it has one. */
  isOpenToAuthor: boolean;
  /** The event was written before the agent was first asked for in its conversation. */
  isFromBeforeThread: boolean;
  isMuted: boolean;
  /** The thread has something of its owner's, such as personal variables, and the author is someone else. */
  needsOwnersLeave: boolean;
}

type Row = [applies: boolean, decision: Decision, reason: string];

function newsRules({ reaction, maxAgeDays, source, isQueued }: NewsEvent, { thread, now }: Circumstances): Row[] {
  const isStale = maxAgeDays !== undefined && now.getTime() - thread.lastPersonAt.getTime() >= maxAgeDays * DAY_MS;
  return [
    [reaction?.mode === "ignore", "ignore", reaction?.reason ?? ""],
    [reaction?.mode === "context", "context", reaction?.reason ?? ""],
    [reaction?.mode === "hold", "hold", reaction?.reason ?? ""],
    [thread.archived, "context", "The thread is archived"],
    [thread.isPaused, "context", "The runaway guard has paused the thread"],
    [isStale, "context", `No person has written to the thread for ${maxAgeDays} days`],
    [true, isQueued ? "queue" : "steer", reaction?.reason ?? `News from ${source}`],
  ];
}

function personRules(event: Exclude<WakeEvent, NewsEvent | EditEvent>, circumstances: Circumstances): Row[] {
  const message = event.type === "message" ? event : undefined;
  const isMention = Boolean(message?.start ?? message?.startsAfresh);
  return [
    [!circumstances.isOpenToAuthor, "ignore", "The thread is not open to the author"],
    [circumstances.isFromBeforeThread && !isMention, "ignore", "Written before the agent was asked for"],
    [event.type === "stop", "stop", "A person stopped the thread"],
    [!message, "control", "A person's command to the hub"],
    [circumstances.isMuted && !isMention, "ignore", "The conversation is muted"],
    [circumstances.needsOwnersLeave, "hold", "The thread's owner must allow other people's messages"],
    [true, message?.mode ?? "steer", "A message from a person"],
  ];
}

/** What an event means for its thread. The first row that applies decides. */
export function decide(event: Exclude<WakeEvent, EditEvent>, circumstances: Circumstances): Verdict {
  const rows = event.type === "news" ? newsRules(event, circumstances) : personRules(event, circumstances);
  const [, decision = "ignore", reason = ""] = rows.find(([applies]) => applies) ?? [];
  return { decision, reason };
}
