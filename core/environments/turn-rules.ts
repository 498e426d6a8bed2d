import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import type { Thread } from "../threads/tables.ts";

/** Why a locked thread's next turn may not start yet. Every machine uses the base image, so none has to wait. */
export async function findQueueReason(_change: Change, _thread: Thread): Promise<string | undefined> {
  return undefined;
}

/** Whether the thread's machine gets variables of its owner's own. Machines get no variables. */
export async function carriesPersonalVariables(_db: Queryable, _thread: Thread): Promise<boolean> {
  return false;
}
