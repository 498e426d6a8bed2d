import { setTimeout as delay } from "node:timers/promises";

/** Looks again and again until `look` finds something. */
export async function waitFor<Found>(
  what: string,
  look: () => Found | Promise<Found>,
  timeoutMs = 60_000,
): Promise<NonNullable<Exclude<Found, false>>> {
  const began = performance.now();
  for (let waitedMs = 0; waitedMs < timeoutMs; waitedMs = performance.now() - began) {
    const found = await look();
    if (found) return found as NonNullable<Exclude<Found, false>>;
    await delay(Math.min(100, 2 + waitedMs / 10));
  }
  throw new Error(`Gave up waiting for ${what}`);
}
