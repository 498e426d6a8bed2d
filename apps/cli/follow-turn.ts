import { setTimeout as delay } from "node:timers/promises";
import type { Entry, TurnOutcome } from "../../core/threads/entry.ts";
import type { LiveText } from "../../core/threads/follow-thread.ts";
import { call, type HubAddress, HubError, stream } from "./hub-client.ts";

const RECONNECT_MS = 1000;
const MAX_RECONNECTS = 60;
const QUEUE_LOOK_MS = 2000;

/** Says why a turn has not begun, and calls `onDropped` if it never will: no entry tells of a stop in the queue. */
function watchQueue(hub: HubAddress, threadId: string, seen: () => number, onDropped: () => void): Disposable {
  let explained: string | null = null;
  async function look(): Promise<void> {
    const { status, queueReason, lastSeq } = await call(hub, "threads.inspect", { threadId });
    if (queueReason && queueReason !== explained)
      console.error(`It is queued, and waits for a ${queueReason.replaceAll("_", " ")}.`);
    explained = queueReason;
    if (status === "working") clearInterval(looking);
    else if ((status === "idle" || status === "failed") && lastSeq <= seen()) onDropped();
  }
  const looking = setInterval(() => look().catch(() => {}), QUEUE_LOOK_MS);
  return looking;
}

/** Shows a thread's events until a turn ends, carrying on where it broke off if the hub restarts. */
export async function followTurn(
  hub: HubAddress,
  threadId: string,
  after: number,
  show: (event: Entry | LiveText) => void,
): Promise<TurnOutcome> {
  let seen = after;
  const dropped = new AbortController();
  using _watching = watchQueue(
    hub,
    threadId,
    () => seen,
    () => dropped.abort(),
  );
  for (let failures = 0; ; failures++) {
    try {
      for await (const event of stream(hub, "threads.follow", { threadId, after: seen }, dropped.signal)) {
        show(event);
        failures = 0;
        if (event.type === "turn_ended") return event.outcome;
        if (event.type !== "text") seen = event.seq;
      }
    } catch (error) {
      if (dropped.signal.aborted) {
        console.error("It was stopped before its turn began.");
        return "stopped";
      }
      if ((error instanceof HubError && error.code !== "SERVICE_UNAVAILABLE") || failures >= MAX_RECONNECTS)
        throw error;
    }
    await delay(RECONNECT_MS);
  }
}
