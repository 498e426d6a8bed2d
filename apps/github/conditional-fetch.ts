import { LRUCache } from "lru-cache";
import { SECOND_MS } from "../../core/clock.ts";

const TIMEOUT_MS = 30 * SECOND_MS;

export type Fetch = (url: string, init: RequestInit) => Promise<Response>;

export const timedFetch: Fetch = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) });

/** Asks whether an answer has changed before asking for it again. "It has not" costs nothing of the rate limit. */
export function createConditionalFetch(): Fetch {
  const answers = new LRUCache<string, { body: string; headers: Record<string, string> }>({
    maxSize: 64 * 2 ** 20,
    sizeCalculation: ({ body }) => body.length + 1000,
  });
  return async (url, init) => {
    if (init.method !== "GET") return timedFetch(url, init);
    const known = answers.get(url);
    const headers = new Headers(init.headers);
    if (known?.headers.etag) headers.set("if-none-match", known.headers.etag);
    const response = await timedFetch(url, { ...init, headers });
    const isKept =
      response.status === 200 && response.headers.has("etag") && response.headers.get("content-type")?.includes("json");
    const fresh = Object.fromEntries(response.headers);
    const answer = isKept
      ? { body: await response.text(), headers: fresh }
      : response.status === 304 && known && { ...known, headers: { ...known.headers, ...fresh } };
    if (!answer) return response;
    answers.set(url, answer);
    // Octokit's pagination reads the address from the response.
    return Object.defineProperty(new Response(answer.body, answer), "url", { value: url });
  };
}
