import { setTimeout as delay } from "node:timers/promises";

/** Stops waiting for `promise` after `ms`, and gives nothing. The work behind it goes on. */
export function within<Value>(ms: number, promise: Promise<Value>): Promise<Value | undefined> {
  return Promise.race([promise, delay(ms, undefined, { ref: false })]);
}
