import { eq } from "drizzle-orm";
import { findExternalId } from "../access/people.ts";
import { putOffAnswers } from "../helpers/put-off-answers.ts";
import { machines } from "../machines/tables.ts";
import { type Address, isAmong, isOnPlatform, type Outgoing } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import { afterTurn } from "../pull-requests/after-turn.ts";
import { fullLabel } from "../pull-requests/names.ts";
import { storableText } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Entry, EntryBody, TurnOutcome } from "../threads/entry.ts";
import { findUnread, wakesThread } from "../threads/inbox.ts";
import { TURNS_QUEUE } from "../threads/lease.ts";
import { postProgress, turnDestinations } from "../threads/progress.ts";
import { entries, type Thread } from "../threads/tables.ts";
import { appendEntries, readEntries } from "../threads/transcript.ts";
import { announceChange } from "../threads/update-thread.ts";

export interface Ending {
  outcome: TurnOutcome;
  text: string;
}

const CODE = /```[\s\S]*?```|`[^`\n]*`/g;

/** Whether a reply closes by asking something, which the system prompt tells the agent to do when it needs an answer. */
export function isQuestion(reply: string): boolean {
  const [last = "", beforeLast = ""] = reply
    .replace(CODE, "")
    .trim()
    .split(/\n\s*\n/)
    .reverse();
  const isListOfChoices = /^\s*([-*]|\d+[.)]) /.test(last);
  return /[?？][)"'*_]*(\s|$)/.test(isListOfChoices ? `${beforeLast}\n${last}` : last);
}

async function announcement(
  { tx }: Change,
  thread: Thread,
  opened: Entry[],
  { outcome, text, asks }: Ending & { asks: boolean },
  to: Address,
): Promise<Outgoing | undefined> {
  if (outcome === "stopped") return { type: "notice", outcome, markdown: "Stopped." };
  if (outcome === "failed") return { type: "notice", outcome, markdown: `${thread.code} failed. ${text}` };
  if (outcome === "paused")
    return { type: "notice", outcome, markdown: text, notify: await findExternalId(tx, thread.ownerId, to.platform) };
  const links = opened.flatMap((entry) =>
    entry.type === "pull_request" ? [{ label: fullLabel(entry), url: entry.url }] : [],
  );
  if (text.trim() || links.length > 0) return { type: "reply", markdown: text, links, isQuestion: asks };
  const isAwaited = isAmong(thread.turnPlaces, to) || !isOnPlatform(to);
  return isAwaited ? { type: "notice", outcome, markdown: "The agent ended its turn without a reply." } : undefined;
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
  const [opened, unread] = await Promise.all([
    readEntries(tx, thread.id, thread.openTurn ?? thread.lastSeq, { matching: eq(entries.type, "pull_request") }),
    findUnread(tx, thread.id),
    tx.update(machines).set({ usedAt: hub.clock.now() }).where(eq(machines.id, thread.machineId)).execute(),
  ]);
  const isPaused = ending.outcome === "paused";
  const isFinished = ending.outcome === "finished";
  const asks = isFinished && isQuestion(ending.text);
  await appendEntries(change, thread, [...last, { type: "turn_ended", ...ending }], {
    ...alsoSet,
    openTurn: null,
    leaseUntil: null,
    isStopping: false,
    isPaused,
    // After a turn with nothing to say, an earlier question still stands.
    isAsking: asks || (isFinished && thread.isAsking && !ending.text.trim()),
    activeAt: hub.clock.now(),
    isDue: thread.isDue && unread.some((message) => wakesThread(message) && (!isPaused || message.userId)),
    failure: ending.outcome === "failed" ? storableText(hub.masker, ending.text) : null,
  });
  await afterTurn(change, thread, ending);
  await postProgress(change, thread, ending.outcome);
  announceChange(change, thread.id);
  change.afterCommit(() =>
    hub.log.info({ threadId: thread.id, code: thread.code, outcome: ending.outcome }, "A turn ended"),
  );
  const answering = {
    ...thread,
    turnPlaces: isFinished && !asks ? await putOffAnswers(change, thread) : thread.turnPlaces,
  };
  for (const to of turnDestinations(answering)) {
    const item = await announcement(change, answering, opened, { ...ending, asks }, to);
    if (item) await post(change, to, item, thread.id);
  }
  if (thread.isDue) change.afterCommit(() => hub.doorbell.ring(TURNS_QUEUE, thread.id));
}
