import { useSyncExternalStore } from "react";

const MINUTE_MS = 60_000;
const listeners = new Set<() => void>();
let ticks = 0;

setInterval(() => {
  ticks++;
  for (const listener of listeners) listener();
}, MINUTE_MS);

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** Renders the component again each minute, on one timer for all. */
export const useMinute = (): number => useSyncExternalStore(subscribe, () => ticks);
