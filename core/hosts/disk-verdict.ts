import { MINUTE_MS } from "../clock.ts";
import type { DiskUse } from "./disk-scripts.ts";

/** Measuring reads every file's entry, so it waits until this many reserves have been written, or space is short. */
const MEASURE_AFTER_RESERVES = 4;

/** `written` and `passedMs` count from the last measurement. */
export function isMeasureDue(free: number, written: number, passedMs: number, reserve: number): boolean {
  const isShort = free < reserve && (written > reserve / 8 || passedMs > MINUTE_MS);
  return isShort || written >= MEASURE_AFTER_RESERVES * reserve;
}

export interface Overuse {
  id: string;
  /** How much of it to delete. */
  bytes: number;
  cause: "host" | "allowance";
}

/** Which machine, if any, must give space back. One that has written little is never blamed for a full host. */
export function findOveruse(
  uses: (DiskUse & { allowedBytes?: number })[],
  freeBytes: number,
  reserveBytes: number,
): Overuse | undefined {
  const [busiest] = uses.toSorted((a, b) => b.recentBytes - a.recentBytes);
  if (busiest && freeBytes < reserveBytes && busiest.recentBytes >= reserveBytes / 2) {
    // No more than half of what it wrote, unless that is one file: its small files are likely the work.
    return { id: busiest.id, bytes: Math.min(2 * reserveBytes - freeBytes, busiest.recentBytes / 2), cause: "host" };
  }
  for (const { id, bytes, recentBytes, allowedBytes = Number.POSITIVE_INFINITY } of uses) {
    if (bytes > allowedBytes && recentBytes >= reserveBytes / 2)
      return { id, bytes: Math.min(bytes - allowedBytes, recentBytes / 2), cause: "allowance" };
  }
  return undefined;
}
