import { setTimeout as delay } from "node:timers/promises";
import type { Entry, TurnOutcome } from "../../core/threads/entry.ts";
import type { LiveText } from "../../core/threads/follow-thread.ts";
import { type HubAddress, HubError, stream } from "./hub-client.ts";

const RECONNECT_MS = 1000;
const MAX_RECONNECTS = 60;

/** Shows a thread's events until a turn ends, carrying on where it broke off if the hub restarts. */
export async function followTurn(
  hub: HubAddress,
  threadId: string,
  after: number,
  show: (event: Entry | LiveText) => void,
): Promise<TurnOutcome> {
  let seen = after;
  for (let failures = 0; ; failures++) {
    try {
      for await (const event of stream(hub, "threads.follow", { threadId, after: seen })) {
        show(event);
        failures = 0;
        if (event.type === "turn_ended") return event.outcome;
        if (event.type !== "text") seen = event.seq;
      }
    } catch (error) {
      if ((error instanceof HubError && error.code !== "SERVICE_UNAVAILABLE") || failures >= MAX_RECONNECTS)
        throw error;
    }
    await delay(RECONNECT_MS);
  }
}
