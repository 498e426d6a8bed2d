import type { Hub } from "../hub.ts";

/** Upkeep of one host, which no other could do in its place. A round is skipped while the last is still going. */
export function repeat(hub: Hub, everyMs: number, complaint: string, work: () => Promise<unknown>): Disposable {
  let isBusy = false;
  return setInterval(async () => {
    if (isBusy) return;
    isBusy = true;
    await work().catch((err) => hub.log.warn({ err }, complaint));
    isBusy = false;
  }, everyMs);
}
