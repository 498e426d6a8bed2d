import type { Verdict } from "../../core/wakes/wake-event.ts";

export const ignored = (reason: string): Verdict => ({ decision: "ignore", reason });

/** Stands until the look that answers the delivery writes what it found. */
export const batched = (what: string): Verdict => ({ decision: "batch", reason: `${what} will be looked at` });
