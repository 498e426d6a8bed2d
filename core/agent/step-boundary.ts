import { addressKey } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import type { Entry, EntryBody } from "../threads/entry.ts";
import { findRunaway, GUARD_RESET } from "../threads/guard.ts";
import { consumeMessages, findUnread, pickMessages } from "../threads/inbox.ts";
import type { Message, Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { announceChange } from "../threads/update-thread.ts";
import { checkCaps } from "../usage/caps.ts";
import { endTurn } from "./end-turn.ts";

/** Who the turn is for and where it answers, now that it has read `picked` too. */
function askers(before: Pick<Thread, "turnPlaces" | "turnAskerId">, picked: Message[]): Partial<Thread> {
  const places = [...before.turnPlaces, ...picked.flatMap(({ replyTo }) => replyTo ?? [])];
  const personId = picked.findLast(({ userId, mode }) => userId && mode !== "context")?.userId;
  return {
    turnPlaces: [...new Map(places.map((place) => [addressKey(place), place])).values()],
    turnAskerId: personId ?? before.turnAskerId,
    // A queued message counts from when it is read, since the turns before it may have used the allowance up.
    ...(personId && { ...GUARD_RESET, askerId: personId }),
  };
}

/**
 * The point between two steps, in one transaction on the locked thread: appends what the last step produced, then
 * reads the inbox, or ends the turn if it was stopped or has run away. Gives the new entries unless the turn ended.
 */
export async function passStepBoundary(
  change: Change,
  thread: Thread,
  produced: EntryBody[],
  spent: Partial<Thread> = {},
): Promise<Entry[] | undefined> {
  if (thread.isStopping)
    return endTurn(change, thread, produced, { outcome: "stopped", text: "" }, spent).then(() => undefined);

  const isStart = thread.openTurn === null;
  const picked = thread.isDue
    ? pickMessages(await findUnread(change.tx, thread.id), isStart ? "turn_start" : "between_steps")
    : [];
  const bodies = [...produced, ...(await consumeMessages(change, thread, picked))];
  const appended = await appendEntries(change, thread, isStart ? [{ type: "turn_started" }, ...bodies] : bodies, {
    ...spent,
    ...(isStart && {
      openTurn: thread.lastSeq + 1,
      lastTurn: thread.lastSeq + 1,
      failure: null,
      activeAt: change.hub.clock.now(),
    }),
    ...(picked.some(({ userId, isInstruction }) => userId || isInstruction) && { isAsking: false }),
    ...askers(isStart ? { turnPlaces: [], turnAskerId: null } : thread, picked),
  });
  if (isStart || picked.length > 0) announceChange(change, thread.id);

  const warning = (await findRunaway(change, thread)) ?? (await checkCaps(change, thread));
  return warning ? endTurn(change, thread, [], { outcome: "paused", text: warning }).then(() => undefined) : appended;
}
