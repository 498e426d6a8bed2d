import { EventEmitter, once } from "node:events";
import { requireActiveUser } from "../access/require-user.ts";
import { SECOND_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Entry } from "./entry.ts";
import { requireThread } from "./find-thread.ts";
import { readEntries } from "./transcript.ts";

const PAGE_SIZE = 200;
/** For a signal that Redis lost, and for a reader who has lost the right to read. */
const RECHECK_MS = 2 * SECOND_MS;

/** A piece of the answer being written. The `assistant` entry that follows holds all of it. */
export interface LiveText {
  type: "text";
  text: string;
}

/** Every entry after `after`, then each new one as it is stored, until `signal` aborts. */
export async function* followThread(
  hub: Hub,
  userId: string,
  threadId: string,
  after: number,
  signal?: AbortSignal,
): AsyncGenerator<Entry | LiveText> {
  const pending: (LiveText | "entries")[] = ["entries"];
  const arrivals = new EventEmitter();
  const arrive = (item: (typeof pending)[number]) => {
    if (pending.at(-1) !== item) pending.push(item);
    arrivals.emit("item");
  };
  using _recheck = setInterval(arrive, RECHECK_MS, "entries");
  using _listening = hub.signals.listen(threadId, (heard) => arrive(heard.type === "text" ? heard : "entries"));

  for (let seen = after, checkedAt = performance.now(); !signal?.aborted; ) {
    if (performance.now() - checkedAt > RECHECK_MS) {
      await requireThread(hub.db, await requireActiveUser(hub.db, userId), threadId);
      checkedAt = performance.now();
    }
    const next = pending.shift();
    if (next === undefined) await once(arrivals, "item", { signal }).catch(() => {});
    else if (next !== "entries") yield next;
    else {
      const page = await readEntries(hub.db, threadId, seen, { limit: PAGE_SIZE });
      seen = page.at(-1)?.seq ?? seen;
      if (page.length === PAGE_SIZE) pending.unshift("entries");
      // Text that is still pending belongs to an answer that has now been stored whole.
      if (page.some(({ type }) => type === "assistant")) pending.splice(0, pending.length, "entries");
      yield* page;
    }
  }
}
