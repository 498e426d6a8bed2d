import { isRefusal } from "./client.ts";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;

/** Ends early when the network or the tab comes back. */
async function pause(ms: number): Promise<void> {
  const over = new AbortController();
  await new Promise((resolve) => {
    setTimeout(resolve, ms);
    window.addEventListener("online", resolve, over);
    document.addEventListener("visibilitychange", resolve, over);
  });
  over.abort();
}

/** Resolves while the tab is in view. */
async function inView(): Promise<void> {
  while (document.hidden)
    await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
}

export interface Follower<Item> {
  open(signal: AbortSignal): Promise<AsyncIterable<Item>>;
  onItem(item: Item): void;
  onConnection(state: "open" | "lost" | "refused"): void;
}

/**
 * Reads a stream until `signal` aborts, and opens it again whenever it breaks. A hidden tab lets go of it, since a
 * browser makes only six connections to one host.
 */
export async function keepFollowing<Item>(
  { open, onItem, onConnection }: Follower<Item>,
  signal: AbortSignal,
): Promise<void> {
  for (let failures = 0; !signal.aborted; failures++) {
    await inView();
    const attempt = new AbortController();
    document.addEventListener("visibilitychange", () => attempt.abort(), attempt);
    window.addEventListener("offline", () => attempt.abort(), attempt);
    try {
      const items = await open(AbortSignal.any([signal, attempt.signal]));
      failures = 0;
      onConnection("open");
      for await (const item of items) onItem(item);
    } catch (error) {
      if (isRefusal(error)) return onConnection("refused");
    } finally {
      attempt.abort();
    }
    if (signal.aborted) return;
    if (!document.hidden) onConnection("lost");
    await pause(Math.min(FIRST_RETRY_MS * 2 ** failures, LONGEST_RETRY_MS));
  }
}
