import { RetryLater } from "../errors.ts";

/** A wait that doubles with each failure. */
export interface Backoff {
  firstMs: number;
  longestMs: number;
}

/** How long to wait after `failures` in a row, counted from 1, unless the last `error` says how long. */
export function retryDelayMs({ firstMs, longestMs }: Backoff, failures: number, error?: unknown): number {
  return error instanceof RetryLater ? error.delayMs : Math.min(firstMs * 2 ** (failures - 1), longestMs);
}
