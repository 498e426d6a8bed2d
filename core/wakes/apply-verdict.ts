import { and, eq } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import type { MessageMode } from "../threads/entry.ts";
import { GUARD_RESET } from "../threads/guard.ts";
import { TURNS_QUEUE } from "../threads/lease.ts";
import { stopThread } from "../threads/stop-thread.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { updateThread } from "../threads/update-thread.ts";
import { toMicros, type Verdict, type WakeEvent, type WakeOutcome } from "./wake-event.ts";

function inboxMode(thread: Thread, { decision }: Verdict): MessageMode {
  // With nothing to wait behind, a queued message must not be overtaken by the next one.
  if (decision === "queue" && thread.lastSeq === 0 && !thread.isDue) return "steer";
  return decision === "steer" || decision === "queue" || decision === "interrupt" ? decision : "context";
}

/** Puts an event in the inbox of its locked thread, and sets off what the policy decided. */
export async function applyVerdict(
  change: Change,
  thread: Thread,
  event: WakeEvent,
  user: User | undefined,
  verdict: Verdict,
): Promise<WakeOutcome> {
  const { hub, tx } = change;
  const now = hub.clock.now();
  const mode = inboxMode(thread, verdict);
  const [added] = await tx
    .insert(messages)
    .values({
      threadId: thread.id,
      key: event.key,
      mode,
      source: event.source,
      userId: user?.id,
      authorName: user?.name,
      sentAtMicros: event.type === "news" ? toMicros(now) : event.sentAtMicros,
      text: event.text,
      // A bare stop leaves a row only so that its copies are known.
      isRead: event.type === "stop" && event.text === "",
      replyTo: event.type === "message" ? event.replyTo : undefined,
    })
    .onConflictDoNothing()
    .returning({ id: messages.id });
  if (!added) {
    const first = only(
      await tx
        .select()
        .from(messages)
        .where(and(eq(messages.threadId, thread.id), eq(messages.key, event.key))),
    );
    return { decision: "ignore", reason: "The thread already has this message", thread, messageId: first.id };
  }

  if (event.type !== "news" && event.replyTo && event.messageRef) {
    await post(change, event.replyTo, { type: "acknowledge", messageRef: event.messageRef }, thread.id);
  }
  if (verdict.decision === "stop") {
    await stopThread(change, thread);
  } else if (mode !== "context") {
    const fromPerson = { ...GUARD_RESET, archived: false, lastPersonAt: now };
    const fromElsewhere = { wakesSincePerson: thread.wakesSincePerson + 1 };
    await updateThread(tx, thread, { isDue: true, ...(user ? fromPerson : fromElsewhere) });
    change.afterCommit(() => {
      // An open turn looks at the inbox before it ends, under the lock that this change holds.
      if (thread.openTurn === null) hub.doorbell.ring(TURNS_QUEUE, thread.id);
      else if (mode === "interrupt") hub.signals.send(thread.id, { type: "interrupt", messageId: added.id });
    });
  }
  return { ...verdict, thread, messageId: added.id };
}
