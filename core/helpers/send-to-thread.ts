import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import type { Change } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import { askerIdsOf, requestedBy } from "../threads/askers.ts";
import { GUARD_RESET } from "../threads/guard.ts";
import type { Thread } from "../threads/tables.ts";
import { lockThread, updateThread } from "../threads/update-thread.ts";
import { beginWait } from "../threads/waits.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { WakeOutcome } from "../wakes/wake-event.ts";
import { reportsTo } from "./reports-to.ts";

/** The kind of the wait in which `asker` waits for a word from `other`. */
export const waitKindFor = (asker: Pick<Thread, "id">, other: Thread): string =>
  reportsTo(other, asker) ? other.kind : "answer";

function awaitWord(db: Queryable, asker: Thread, other: Thread): Promise<void> {
  const kind = waitKindFor(asker, other);
  const what = { crew: "crew thread", answer: "an answer from" }[kind] ?? kind;
  // Another thread's title may be private.
  const label = `Waiting on ${what} ${other.code}${kind === "answer" ? "" : `: ${other.title}`}`;
  return beginWait(db, asker.id, { kind, key: other.code, label });
}

/** One agent's message to another, as a steer. The turn that reads it answers the sender, whose own answer goes nowhere. */
export async function sendToThread(
  change: Change,
  from: Thread,
  to: Thread,
  key: string,
  text: string,
): Promise<WakeOutcome> {
  const { tx } = change;
  const locked = await lockThread(tx, to.id);
  const hasLaterWord = from.lastPersonAt > locked.lastPersonAt;
  const askers = await requestedBy(tx, locked, askerIdsOf(from));
  // A person's word to a parent reaches its helpers, and theirs in turn, once.
  if (reportsTo(to, from) && hasLaterWord)
    await updateThread(tx, locked, { ...GUARD_RESET, lastPersonAt: from.lastPersonAt });
  // Those who have joined a private parent since may see its helper from now on.
  if (reportsTo(to, from) && from.participants && locked.participants)
    await updateThread(tx, locked, { participants: [...new Set([...locked.participants, ...from.participants])] });
  const outcome = await wakeWithin(change, {
    type: "news",
    key: `thread:${key}`,
    target: { threadId: to.id },
    source: "thread",
    authorName: `the agent of ${from.code}`,
    text,
    isInstruction: true,
    // A helper's parent is not made to answer it, or each report would call for another.
    replyTo: reportsTo(from, to) ? undefined : { platform: THREAD_PLATFORM, id: from.id },
  });
  if (outcome.decision !== "steer") return outcome;
  // Or a person could borrow, through their agent, the rights of whoever last wrote to the other thread.
  if (!reportsTo(from, to) || hasLaterWord) await updateThread(tx, locked, askers);
  if (!reportsTo(from, to)) await awaitWord(tx, from, to);
  return outcome;
}
