import type { User } from "../access/tables.ts";
import type { Queryable } from "../store/database.ts";
import { requireThread } from "../threads/find-thread.ts";
import { findThreadByCode } from "../threads/get-thread.ts";
import type { Thread } from "../threads/tables.ts";

export const reportsTo = (helper: Thread, parent: Pick<Thread, "id">): boolean => helper.payers[0] === parent.id;

export const areLinked = (one: Thread, other: Thread): boolean => reportsTo(one, other) || reportsTo(other, one);

/** A thread that `thread`'s askers may see. A parent and its helper reach each other, whoever has joined either since. */
export async function requireOtherThread(db: Queryable, thread: Thread, askers: User[], code: string): Promise<Thread> {
  const other = await findThreadByCode(db, code);
  return other && areLinked(thread, other) ? other : requireThread(db, askers, code);
}
