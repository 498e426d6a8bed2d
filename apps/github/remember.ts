import { LRUCache } from "lru-cache";
import type { Clock } from "../../core/clock.ts";

/** `look`, with each answer kept for a while. Callers who ask at the same time share one call. */
export function remember<Names extends string[], Value>(
  clock: Clock,
  ttl: number,
  look: (...names: Names) => Promise<Value>,
): (...names: Names) => Promise<Value> {
  const answers = new LRUCache<string, { value: Value }, Names>({
    max: 5000,
    ttl,
    ttlResolution: 0,
    perf: { now: () => clock.now().getTime() },
    fetchMethod: async (_key, _stale, { context }) => ({ value: await look(...context) }),
  });
  return async (...names) => (await answers.forceFetch(names.join(" "), { context: names } as never)).value;
}
