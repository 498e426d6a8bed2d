import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { EntryBody } from "./entry.ts";
import { appendEntries } from "./transcript.ts";
import { lockThread } from "./update-thread.ts";

/** Entries that the model is not shown, so that anyone may add them without the thread's lease. */
type TimelineBody = Exclude<
  EntryBody,
  { type: "turn_started" | "message" | "assistant" | "tool_result" | "compaction" | "continued_from" | "turn_ended" }
>;

export async function recordEntry(hub: Hub, threadId: string, body: TimelineBody): Promise<void> {
  await inChange(hub, async (change) => appendEntries(change, await lockThread(change.tx, threadId), [body]));
}
