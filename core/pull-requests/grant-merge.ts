import type { User } from "../access/tables.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import type { MergeEvent, Verdict } from "../wakes/wake-event.ts";

/** Runs once for each act, with the thread locked. */
export async function grantMerge(_change: Change, _thread: Thread, _user: User, _event: MergeEvent): Promise<Verdict> {
  return { decision: "ignore", reason: "The hub does not merge pull requests" };
}
