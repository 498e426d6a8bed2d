import type { Thread } from "../threads/tables.ts";
import type { Verdict, WakeEvent } from "./wake-event.ts";

export interface Circumstances {
  thread: Pick<Thread, "archived" | "isPaused">;
  /** Whether the thread is open to the event's author, if it has one. */
  isOpenToAuthor: boolean;
  /** The event was written before the agent was first asked for in its conversation. */
  isFromBeforeThread: boolean;
}

/** What an event means for its thread. The first row that applies decides. */
export function decide(event: WakeEvent, { thread, isOpenToAuthor, isFromBeforeThread }: Circumstances): Verdict {
  const asksForAgent = event.type === "message" && event.start !== undefined;
  const table: [applies: boolean, decision: Verdict["decision"], reason: string][] = [
    [!isOpenToAuthor, "ignore", "The thread is not open to the author"],
    [isFromBeforeThread && !asksForAgent, "ignore", "Written before the agent was asked for"],
    [event.type === "stop", "stop", "A person stopped the thread"],
    [event.type === "message", event.type === "message" ? event.delivery : "steer", "A message from a person"],
    [thread.archived, "context", "The thread is archived"],
    [thread.isPaused, "context", "The runaway guard has paused the thread"],
  ];
  const [, decision, reason] = table.find(([applies]) => applies) ?? [true, "steer", `News from ${event.source}`];
  return { decision, reason };
}
