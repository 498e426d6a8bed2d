import { and, eq } from "drizzle-orm";
import { accounts } from "../access/tables.ts";
import { machines } from "../machines/tables.ts";
import { type Address, addressKey, type Outgoing } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { storableText } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Entry, EntryBody, TurnOutcome } from "../threads/entry.ts";
import { findUnread, wakesThread } from "../threads/inbox.ts";
import { TURNS_QUEUE } from "../threads/lease.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries, readEntries } from "../threads/transcript.ts";

export interface Ending {
  outcome: TurnOutcome;
  text: string;
}

/** Where the turn's messages came from. A turn that no person asked for answers in the thread's home. */
function destinations(thread: Thread, turn: Entry[], { outcome }: Ending): Address[] {
  const asks = turn.filter((entry) => entry.type === "message").filter(({ userId }) => userId);
  const places = [
    ...asks.map(({ replyTo }) => replyTo),
    asks.length === 0 || outcome === "paused" ? thread.home : null,
  ];
  return [...new Map(places.flatMap((place) => (place ? [[addressKey(place), place]] : []))).values()];
}

async function announcement(
  { tx }: Change,
  thread: Thread,
  turn: Entry[],
  ending: Ending,
  to: Address,
): Promise<Outgoing | undefined> {
  const { outcome, text } = ending;
  if (outcome === "stopped") return { type: "notice", markdown: "Stopped." };
  if (outcome === "failed") return { type: "notice", markdown: `${thread.code} failed. ${text}` };
  if (outcome === "paused") {
    const [owner] = await tx
      .select()
      .from(accounts)
      .where(and(eq(accounts.userId, thread.ownerId), eq(accounts.platform, to.platform)));
    return { type: "notice", markdown: text, notify: owner?.externalId };
  }
  const opened = turn.filter((entry) => entry.type === "pull_request");
  const links = opened.map(({ repository, number, url }) => ({ label: `${repository}#${number}`, url }));
  if (text.trim() || links.length > 0) return { type: "reply", markdown: text, links };
  const wasAsked = turn.some((entry) => entry.type === "message" && entry.userId);
  return wasAsked ? { type: "notice", markdown: "The agent ended its turn without a reply." } : undefined;
}

/** Closes a locked thread's turn, answers, gives up the lease, and rings for the next turn if one is due. */
export async function endTurn(
  change: Change,
  thread: Thread,
  last: EntryBody[],
  ending: Ending,
  alsoSet: Partial<Thread> = {},
): Promise<void> {
  const { hub, tx } = change;
  const [turn, unread] = await Promise.all([
    readEntries(tx, thread.id, thread.openTurn ?? thread.lastSeq, { types: ["message", "pull_request"] }),
    findUnread(tx, thread.id),
    tx.update(machines).set({ usedAt: hub.clock.now() }).where(eq(machines.id, thread.machineId)).execute(),
  ]);
  const isPaused = ending.outcome === "paused";
  await appendEntries(change, thread, [...last, { type: "turn_ended", ...ending }], {
    ...alsoSet,
    openTurn: null,
    leaseUntil: null,
    isStopping: false,
    isPaused,
    isDue: thread.isDue && unread.some((message) => wakesThread(message) && (!isPaused || message.userId)),
    failure: ending.outcome === "failed" ? storableText(hub.masker, ending.text) : null,
  });
  for (const to of destinations(thread, turn, ending)) {
    const item = await announcement(change, thread, turn, ending, to);
    if (item) await post(change, to, item, thread.id);
  }
  if (thread.isDue) change.afterCommit(() => hub.doorbell.ring(TURNS_QUEUE, thread.id));
}
