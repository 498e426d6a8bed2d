import { MINUTE_MS } from "../clock.ts";
import type { DiskUse } from "./disk-scripts.ts";

/** Measuring reads every file's entry, so it waits until this many reserves have been written, or space is short. */
export const MEASURE_AFTER_RESERVES = 4;

/** How often a disk is looked at. */
export interface Pace {
  writerBytesPerMs: number;
  minMs: number;
  maxMs: number;
}

/** The next look comes before a writer as fast as the pace expects could reach the reserve. */
export const pauseBeforeLook = (free: number, reserve: number, { writerBytesPerMs, minMs, maxMs }: Pace): number =>
  Math.min(Math.max((free - reserve) / writerBytesPerMs, minMs), maxMs);

/** Whether the reserve is being used up. `written` counts from the last measurement. */
export const isFilling = (free: number, written: number, reserve: number): boolean =>
  free < reserve && written > reserve / 8;

/** `written` and `passedMs` count from the last measurement. */
export function isMeasureDue(free: number, written: number, passedMs: number, reserve: number): boolean {
  const isLongShort = free < reserve && passedMs > MINUTE_MS;
  return isLongShort || isFilling(free, written, reserve) || written >= MEASURE_AFTER_RESERVES * reserve;
}

export interface Overuse {
  id: string;
  /** How much of it to delete. */
  bytes: number;
  cause: "host" | "allowance";
}

/** No more than half of what it wrote, unless that is one file: its small files are likely the work. */
function blame({ id, recentBytes, deletedBytes = 0 }: DiskUse, excess: number, cause: Overuse["cause"]): Overuse {
  return { id, bytes: Math.max(0, Math.min(excess, recentBytes / 2) - deletedBytes), cause };
}

/** Which machine, if any, must give space back. Machines that have written little are never blamed for a full host. */
export function findOveruse(
  uses: (DiskUse & { allowedBytes?: number })[],
  free: number,
  reserve: number,
): Overuse | undefined {
  const [busiest] = uses.toSorted((a, b) => b.recentBytes - a.recentBytes);
  if (!busiest) return undefined;
  const together = uses.reduce((sum, { recentBytes }) => sum + recentBytes, 0);
  const didItAlone = free < reserve && busiest.recentBytes >= reserve / 2;
  const ledTheOthers = free < reserve / 2 && together >= reserve / 2 && busiest.recentBytes >= reserve / 16;
  if (didItAlone || ledTheOthers) return blame(busiest, 2 * reserve - free, "host");
  for (const { allowedBytes = Number.POSITIVE_INFINITY, ...use } of uses) {
    if (use.bytes > allowedBytes && use.recentBytes >= reserve / 2)
      return blame(use, use.bytes - allowedBytes, "allowance");
  }
  return undefined;
}
