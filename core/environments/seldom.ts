import type { Hub } from "../hub.ts";
import type { Job } from "../store/jobs.ts";

/** For work that is in no hurry: the sweep comes every second, and this looks only once in `intervalMs`. */
export function seldom(intervalMs: number, findDue: Job["findDue"]): Job["findDue"] {
  const lastLooks = new WeakMap<Hub, number>();
  return async (hub) => {
    const now = hub.clock.now().getTime();
    if (now - (lastLooks.get(hub) ?? 0) < intervalMs) return [];
    lastLooks.set(hub, now);
    return findDue(hub);
  };
}
