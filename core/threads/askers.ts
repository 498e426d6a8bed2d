import { requireActiveUser } from "../access/require-user.ts";
import type { User } from "../access/tables.ts";
import type { Queryable } from "../store/database.ts";
import { findUnread, wakesThread } from "./inbox.ts";
import type { Message, Thread } from "./tables.ts";

type Askers = Pick<Thread, "askerId" | "otherAskerIds">;

/** The people whom the agent works for, the latest last. It may do only what all of them may. */
export function askerIdsOf({ askerId, otherAskerIds, ownerId }: Thread): string[] {
  return [...new Set([...(otherAskerIds ?? []), askerId ?? ownerId])];
}

/** The change to a thread that takes requests from `ids`. If it is still at work on earlier ones, their people stay. */
export function askedBy(thread: Thread, ids: string[], isAtWork: boolean): Askers {
  const askerId = ids.at(-1) ?? null;
  const others = [...new Set([...(isAtWork ? askerIdsOf(thread) : []), ...ids])].filter((id) => id !== askerId);
  return { askerId, otherAskerIds: others.length > 0 ? others : null };
}

/** Whether another agent or an automation asks for something with this message. */
export const isRequest = (message: Message): boolean => message.isInstruction && wakesThread(message);

/** `askedBy`, for such a request. A thread that was stopped has yet to read those that were sent before. */
export async function requestedBy(db: Queryable, thread: Thread, ids: string[]): Promise<Askers> {
  const isAtWork = thread.isDue || thread.openTurn !== null || (await findUnread(db, thread.id)).some(isRequest);
  return askedBy(thread, ids, isAtWork);
}

export function findAskers(db: Queryable, thread: Thread): Promise<User[]> {
  return Promise.all(askerIdsOf(thread).map((id) => requireActiveUser(db, id)));
}
