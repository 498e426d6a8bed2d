import { and, eq, type SQL } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { giveToThread, maskAttachment } from "../attachments/attachments.ts";
import type { Attachment } from "../attachments/tables.ts";
import { post, postAll } from "../outbox/post.ts";
import { grantMerge } from "../pull-requests/grant-merge.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { toTitle, UNTITLED } from "../threads/create-thread.ts";
import type { MessageMode } from "../threads/entry.ts";
import { stopThread } from "../threads/stop-thread.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { announceChange } from "../threads/update-thread.ts";
import { addContext } from "./add-context.ts";
import { applyControl, postHint } from "./controls.ts";
import { rouseThread } from "./rouse-thread.ts";
import {
  type EditEvent,
  type MessageEvent,
  toMicros,
  type Verdict,
  type WakeEvent,
  type WakeOutcome,
} from "./wake-event.ts";

type InboxEvent = Exclude<WakeEvent, EditEvent>;

/** An event that the policy lets into its locked thread. */
export interface Admission {
  thread: Thread;
  event: InboxEvent;
  user: User | undefined;
  isHeld: boolean;
  verdict: Verdict;
  masker: Masker;
}

function inboxMode(thread: Thread, event: InboxEvent, { decision }: Verdict): MessageMode {
  if (event.type === "news" && decision === "queue") return "queue";
  if (event.type !== "message") return decision === "steer" || decision === "hold" ? "steer" : "context";
  // With nothing to wait behind, a queued message must not be overtaken by the next one.
  return event.mode === "queue" && thread.lastTurn === 0 && !thread.isDue ? "steer" : event.mode;
}

function toRow(change: Change, { thread, event, user, isHeld, verdict }: Admission): typeof messages.$inferInsert {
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
          listeners: event.listeners,
          sentAtMicros: toMicros(change.hub.clock.now()),
        }
      : { authorName: user?.name, sentAtMicros: event.sentAtMicros }),
    ...((event.type === "message" || event.type === "news") && { replyTo: event.replyTo }),
    ...(event.type === "message" && { replacesSeq: event.replacesSeq, heldContext: isHeld ? event.context : null }),
  };
}

const isMessage = (thread: Thread, { key }: InboxEvent): SQL | undefined =>
  and(eq(messages.threadId, thread.id), eq(messages.key, key));

/** Deals with what came along with a person's message. */
async function unpack(change: Change, { thread, isHeld, masker }: Admission, event: MessageEvent): Promise<void> {
  const files = [...(event.start?.earlier ?? []), ...(event.context ?? []), event].flatMap(
    (message) => message.attachments ?? [],
  );
  const copies = await giveToThread(change, thread.id, files);
  const own = (file: Attachment) => copies.get(file.id) ?? file;
  if (copies.size > 0)
    await change.tx
      .update(messages)
      .set({ attachments: event.attachments?.map(own) })
      .where(isMessage(thread, event));
  if (masker !== change.hub.masker) for (const file of files) await maskAttachment(change.hub, masker, own(file));
  if (event.hint) await postHint(change, event, event.hint);
  if (!isHeld) return addContext(change, thread, event.source, event.context ?? []);
  const markdown = `${thread.code} works with its owner's own credentials or computer, so your message waits until they allow it.`;
  if (event.replyTo) await post(change, event.replyTo, { type: "notice", markdown }, thread.id);
}

/** Does what a person's act asks of the hub. A merge has a verdict of its own. */
async function act(change: Change, admission: Admission): Promise<Verdict> {
  const { thread, event, user, verdict } = admission;
  if (event.type === "merge" && user) return grantMerge(change, thread, user, event);
  if (event.type === "stop" && (event.turn ?? thread.lastTurn) >= thread.lastTurn) await stopThread(change, thread);
  if (event.type === "control" && user) await applyControl(change, thread, event, user);
  if (event.type === "message") await unpack(change, admission, event);
  return verdict;
}

async function findFirstCopy({ tx }: Change, { thread, event }: Admission): Promise<WakeOutcome> {
  const first = only(await tx.select().from(messages).where(isMessage(thread, event)));
  return { decision: "ignore", reason: "The thread already has this message", thread, messageId: first.id };
}

/** Puts events in the inbox of their one thread, and sets off what the policy decided. */
export async function admit(change: Change, admissions: Admission[]): Promise<WakeOutcome[]> {
  const thread = admissions[0]?.thread;
  if (!thread) return [];
  const { id, key, mode, state, userId } = messages;
  const rows = await change.tx
    .insert(messages)
    .values(admissions.map((admission) => toRow(change, admission)))
    .onConflictDoNothing()
    .returning({ id, key, mode, state, userId });
  const added = new Map(rows.map((row) => [row.key, row]));
  const fresh = admissions.flatMap(({ event }) => (added.has(event.key) && event.type !== "news" ? [event] : []));
  const acknowledgements = fresh.flatMap(({ replyTo: to, messageRef }) =>
    to && messageRef ? [{ to, item: { type: "acknowledge" as const, messageRef } }] : [],
  );
  await postAll(change, acknowledgements, thread.id);

  const outcomes: WakeOutcome[] = [];
  for (const admission of admissions) {
    const messageId = added.get(admission.event.key)?.id;
    outcomes.push(
      messageId ? { ...(await act(change, admission)), thread, messageId } : await findFirstCopy(change, admission),
    );
  }
  const unread = rows.filter((row) => row.state === "unread");
  const mostPressing = unread.findLast((row) => row.mode === "interrupt") ?? unread.at(-1);
  const said = fresh.find((event) => event.type === "message");
  const alsoSet = said && {
    title: thread.title === UNTITLED ? toTitle(said.text) : thread.title,
    model: said.model ?? thread.model,
    awaitsImage: said.awaitsImage ?? false,
  };
  if (mostPressing) await rouseThread(change, thread, mostPressing, alsoSet);
  if (rows.length > 0) announceChange(change, thread.id);
  return outcomes;
}
