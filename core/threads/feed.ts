import { EventEmitter, once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { inArray } from "drizzle-orm";
import { requireActiveUser } from "../access/require-user.ts";
import type { User } from "../access/tables.ts";
import type { Hub } from "../hub.ts";
import { ALL_THREADS } from "../store/signals.ts";
import { describeThreads, type ThreadDescription } from "./describe-threads.ts";
import { selectVisibleThreads } from "./find-thread.ts";
import { threads } from "./tables.ts";

/** A busy hub costs each listener a few queries this often, however many threads change. */
const BATCH_MS = 150;

/** The threads that a user can see, each time that they change. It starts with an empty batch, once it is listening. */
export async function* feedThreads(
  hub: Hub,
  user: User,
  signal?: AbortSignal,
): AsyncGenerator<{ threads: ThreadDescription[] }> {
  const changed = new Set<string>();
  const arrivals = new EventEmitter();
  using _listening = hub.signals.listen(
    ALL_THREADS,
    (heard) => heard.type === "changed" && changed.add(heard.threadId) && arrivals.emit("change"),
  );
  yield { threads: [] };
  while (!signal?.aborted) {
    if (changed.size === 0) await once(arrivals, "change", { signal }).catch(() => {});
    const ids = [...changed];
    changed.clear();
    const visible = await selectVisibleThreads(
      hub.db,
      await requireActiveUser(hub.db, user.id),
      inArray(threads.id, ids),
    );
    if (visible.length > 0) yield { threads: await describeThreads(hub.db, visible) };
    await delay(BATCH_MS);
  }
}
