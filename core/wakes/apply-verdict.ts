import { and, eq, inArray } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { attachments } from "../attachments/tables.ts";
import { post } from "../outbox/post.ts";
import { grantMerge } from "../pull-requests/grant-merge.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { toTitle, UNTITLED } from "../threads/create-thread.ts";
import type { MessageMode } from "../threads/entry.ts";
import { stopThread } from "../threads/stop-thread.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { announceChange } from "../threads/update-thread.ts";
import { threadMasker } from "../variables/thread-variables.ts";
import { applyControl, postHint } from "./controls.ts";
import { rouseThread } from "./rouse-thread.ts";
import {
  type EarlierMessage,
  type EditEvent,
  type MessageEvent,
  toMicros,
  type Verdict,
  type WakeEvent,
  type WakeOutcome,
} from "./wake-event.ts";

type InboxEvent = Exclude<WakeEvent, EditEvent>;

interface Sender {
  user: User | undefined;
  isHeld: boolean;
}

function inboxMode(thread: Thread, event: InboxEvent, { decision }: Verdict): MessageMode {
  if (event.type !== "message") return decision === "steer" ? "steer" : "context";
  // With nothing to wait behind, a queued message must not be overtaken by the next one.
  return event.delivery === "queue" && thread.lastTurn === 0 && !thread.isDue ? "steer" : event.delivery;
}

function toRow(
  change: Change,
  thread: Thread,
  event: InboxEvent,
  { user, isHeld }: Sender,
  verdict: Verdict,
): typeof messages.$inferInsert {
  // What follows !link is a one-time code.
  const isLink = event.type === "control" && event.action === "link";
  const text = "text" in event && !isLink ? event.text : "";
  const attached = event.type === "message" && event.attachments?.length ? event.attachments : undefined;
  return {
    threadId: thread.id,
    key: event.key,
    mode: inboxMode(thread, event, verdict),
    source: event.source,
    userId: user?.id,
    text,
    attachments: attached,
    // A bare command leaves a row only so that its copies are known.
    state: !text && !attached ? "read" : isHeld ? "held" : "unread",
    ...(event.type === "news"
      ? {
          authorName: event.authorName,
          isInstruction: event.isInstruction,
          sentAtMicros: toMicros(change.hub.clock.now()),
        }
      : { authorName: user?.name, sentAtMicros: event.sentAtMicros }),
    ...((event.type === "message" || event.type === "news") && { replyTo: event.replyTo }),
    ...(event.type === "message" && { replacesSeq: event.replacesSeq }),
  };
}

export async function addContext(
  { hub, tx }: Change,
  thread: Thread,
  source: string,
  earlier: EarlierMessage[],
): Promise<void> {
  if (earlier.length === 0) return;
  const rows = storable(await threadMasker(hub, tx, thread), earlier).map((message) => ({
    ...message,
    threadId: thread.id,
    mode: "context" as const,
    source,
  }));
  await tx.insert(messages).values(rows).onConflictDoNothing();
}

async function deliverMessage(
  change: Change,
  thread: Thread,
  event: MessageEvent,
  row: typeof messages.$inferSelect,
): Promise<void> {
  const files = [...(event.start?.earlier ?? []), ...(event.context ?? []), event].flatMap(
    (message) => message.attachments ?? [],
  );
  if (files.length > 0)
    await change.tx
      .update(attachments)
      .set({ threadId: thread.id })
      .where(
        inArray(
          attachments.id,
          files.map(({ id }) => id),
        ),
      );
  if (event.hint) await postHint(change, event, event.hint);
  if (row.state === "held") {
    const markdown = `${thread.code} works with its owner's own credentials or computer, so your message waits until they allow it.`;
    if (event.replyTo) await post(change, event.replyTo, { type: "notice", markdown }, thread.id);
  } else if (row.state === "unread") {
    await addContext(change, thread, event.source, event.context ?? []);
    const title = thread.title === UNTITLED ? toTitle(event.text) : thread.title;
    await rouseThread(change, thread, row, { title, awaitsImage: event.awaitsImage ?? false });
  }
}

/** Puts an event in the inbox of its locked thread, and sets off what the policy decided. */
export async function applyVerdict(
  change: Change,
  thread: Thread,
  event: InboxEvent,
  sender: Sender,
  verdict: Verdict,
): Promise<WakeOutcome> {
  const { tx } = change;
  const [row] = await tx
    .insert(messages)
    .values(toRow(change, thread, event, sender, verdict))
    .onConflictDoNothing()
    .returning();
  if (!row) {
    const first = only(
      await tx
        .select()
        .from(messages)
        .where(and(eq(messages.threadId, thread.id), eq(messages.key, event.key))),
    );
    return { decision: "ignore", reason: "The thread already has this message", thread, messageId: first.id };
  }
  announceChange(change, thread.id);
  const outcome = { ...verdict, thread, messageId: row.id };
  if (event.type === "news" || !sender.user) {
    await rouseThread(change, thread, row);
    return outcome;
  }

  if (event.replyTo && event.messageRef)
    await post(change, event.replyTo, { type: "acknowledge", messageRef: event.messageRef }, thread.id);
  if (event.type === "merge") return { ...outcome, ...(await grantMerge(change, thread, sender.user, event)) };
  if (event.type === "stop" && (event.turn ?? thread.lastTurn) >= thread.lastTurn) await stopThread(change, thread);
  if (event.type === "control") await applyControl(change, thread, event, sender.user);
  if (event.type === "message") await deliverMessage(change, thread, event, row);
  return outcome;
}
