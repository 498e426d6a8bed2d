import type { Thread } from "./tables.ts";

export const THREAD_STATUSES = ["queued", "working", "waiting", "idle", "failed"] as const;
export type ThreadStatus = (typeof THREAD_STATUSES)[number];

export interface Wait {
  kind: string;
  label: string;
}

export function threadStatus(thread: Thread, waits: Wait[]): ThreadStatus {
  if (thread.openTurn !== null) return "working";
  if (thread.isDue) return "queued";
  if (thread.failure !== null) return "failed";
  return waits.length > 0 ? "waiting" : "idle";
}
