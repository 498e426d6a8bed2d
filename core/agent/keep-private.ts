import { type Address, addressKey, isAmong } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import { type Message, messages, type Thread } from "../threads/tables.ts";
import { toMicros } from "../wakes/wake-event.ts";

type Hearers = Pick<Thread, "turnPlaces" | "turnListeners" | "turnAskerId">;

const STILL_OWED =
  "The mention on GitHub has had no answer yet. This turn's reply is posted there, outside this thread.";

const isOutside = ({ platform }: Address): boolean => platform === "github";

/**
 * A turn has one reply, and a private thread's pull request is read by people who may not see the thread. So a turn that
 * has anyone else to answer speaks there only if a participant asked there. An outsider whose turn is taken over like
 * this gets a later one.
 */
export async function keepPrivate(
  { hub, tx }: Change,
  thread: Thread,
  picked: Message[],
  next: Hearers,
): Promise<Hearers> {
  const { turnPlaces, turnListeners, turnAskerId } = next;
  if (!thread.participants || (!turnAskerId && [...turnPlaces, ...turnListeners].every(isOutside))) return next;
  // Only news takes a turn over. A note that every turn begins with would put the outsider off for ever.
  const isStart = thread.openTurn === null;
  const isTakenOver = isStart ? !turnListeners.every(isOutside) : thread.turnAskerId === null && picked.length > 0;
  const owed = isStart ? turnPlaces : thread.turnPlaces;
  const askedAt = picked.flatMap(({ userId, replyTo }) => (userId && replyTo) || []);
  const putOff = isTakenOver ? owed.filter((place) => isOutside(place) && !isAmong(askedAt, place)) : [];
  for (const replyTo of putOff)
    await tx.insert(messages).values({
      threadId: thread.id,
      key: `put-off:${addressKey(replyTo)}:${thread.lastSeq}`,
      mode: "queue",
      source: "rouse",
      text: STILL_OWED,
      replyTo,
      sentAtMicros: toMicros(hub.clock.now()),
    });
  return {
    turnAskerId,
    turnPlaces: turnPlaces.filter((place) => !isAmong(putOff, place)),
    turnListeners: turnListeners.filter((place) => !isOutside(place)),
  };
}
