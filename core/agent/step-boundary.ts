import { withoutRepeats } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { askedBy, isRequest } from "../threads/askers.ts";
import type { Entry, EntryBody } from "../threads/entry.ts";
import { findRunaway, GUARD_RESET } from "../threads/guard.ts";
import { consumeMessages, findUnread, pickMessages } from "../threads/inbox.ts";
import type { Message, Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { announceChange } from "../threads/update-thread.ts";
import { checkCaps } from "../usage/caps.ts";
import { endTurn } from "./end-turn.ts";
import { keepPrivate } from "./keep-private.ts";

/** Who the turn is for and where it answers, now that it has read `picked` too. */
async function askers(change: Change, thread: Thread, picked: Message[]): Promise<Partial<Thread>> {
  const isOpen = thread.openTurn !== null;
  const places = [...(isOpen ? thread.turnPlaces : []), ...picked.flatMap(({ replyTo }) => replyTo ?? [])];
  const personIds = picked.flatMap(({ userId, mode }) => (userId && mode !== "context" ? [userId] : []));
  // An agent's or an automation's request set the thread's askers when it was sent.
  const isAtWork = isOpen || picked.some(isRequest);
  const listeners = [...(isOpen ? thread.turnListeners : []), ...picked.flatMap((message) => message.listeners ?? [])];
  const isUnasked = !isOpen && places.length + personIds.length === 0 && !picked.some((message) => message.listeners);
  const hearers = await keepPrivate(change, thread, picked, {
    turnPlaces: withoutRepeats(places),
    turnListeners: isUnasked && thread.home ? [thread.home] : withoutRepeats(listeners),
    turnAskerId: personIds.at(-1) ?? (isOpen ? thread.turnAskerId : null),
  });
  return {
    ...hearers,
    // A queued message counts from when it is read, since the turns before it may have used the allowance up.
    ...(personIds.length > 0 && { ...GUARD_RESET, ...askedBy(thread, personIds, isAtWork) }),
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
    ...(await askers(change, thread, picked)),
  });
  if (isStart || picked.length > 0) announceChange(change, thread.id);

  const warning = (await findRunaway(change, thread)) ?? (await checkCaps(change, thread));
  return warning ? endTurn(change, thread, [], { outcome: "paused", text: warning }).then(() => undefined) : appended;
}
