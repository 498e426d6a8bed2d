import { eq, getTableColumns, sql } from "drizzle-orm";
import { builtOnce } from "../store/built-once.ts";
import type { Change } from "../store/change.ts";
import { only, type Transaction } from "../store/database.ts";
import { ALL_THREADS } from "../store/signals.ts";
import { type Thread, threads } from "./tables.ts";

const selectForUpdate = builtOnce(getTableColumns(threads), (db, fields) =>
  db
    .select(fields)
    .from(threads)
    .where(eq(threads.id, sql.placeholder("id")))
    .for("no key update"),
);

/** Every change to a thread, its inbox or its transcript starts here, which is what puts them in one order. */
export async function lockThread(tx: Transaction, id: string): Promise<Thread> {
  return only(await selectForUpdate(tx, { id }));
}

/** Changes a locked thread, both its row and the copy in hand. */
export async function updateThread(tx: Transaction, thread: Thread, changes: Partial<Thread>): Promise<void> {
  const movesShelf = "activeAt" in changes || "archived" in changes;
  const all = movesShelf ? { ...changes, isIndexed: false } : changes;
  Object.assign(thread, all);
  await tx.update(threads).set(all).where(eq(threads.id, thread.id));
}

/** Tells whoever is watching that a thread's status or inbox has changed. */
export function announceChange({ hub, afterCommit }: Change, threadId: string): void {
  afterCommit(() => hub.signals.send(ALL_THREADS, { type: "changed", threadId }));
}
