import { randomUUID } from "node:crypto";
import { and, desc, eq, sql } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { type Change, inChange } from "../../../core/store/change.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { entries, type Message, messages, type Thread } from "../../../core/threads/tables.ts";
import { lockThread } from "../../../core/threads/update-thread.ts";
import { settleHeld } from "../../../core/wakes/holding.ts";
import { wakeWithin } from "../../../core/wakes/wake.ts";
import { type EditEvent, toMicros } from "../../../core/wakes/wake-event.ts";
import { type Caller, done, operation, threadId } from "../operation.ts";
import { attachment } from "./attachments.ts";
import { messageText } from "./thread-actions.ts";

const messageId = z.guid();

/** Runs `work` on a message, with its thread locked. */
async function withMessage<Result>(
  { hub, user }: Caller,
  id: string,
  who: "author" | "thread's owner",
  work: (change: Change, thread: Thread, message: Message) => Promise<Result>,
): Promise<Result> {
  const [found] = await hub.db.select().from(messages).where(eq(messages.id, id));
  if (!found) throw new Refusal("NOT_FOUND", `There is no message ${id}.`);
  const { ownerId } = await requireThread(hub.db, user, found.threadId);
  if (user.id !== (who === "author" ? found.userId : ownerId))
    throw new Refusal("FORBIDDEN", `Only the ${who} may do this to a message.`);
  return inChange(hub, async (change) => work(change, await lockThread(change.tx, found.threadId), found));
}

async function changeUnread(
  change: Change,
  { key, threadId }: Message,
  edit: Pick<EditEvent, "text" | "sendsNow">,
): Promise<boolean> {
  return (await wakeWithin(change, { type: "edit", key, target: { threadId }, ...edit })).decision !== "ignore";
}

function unreadOnly(summary: string, edit: (message: Message) => Pick<EditEvent, "text" | "sendsNow">) {
  return operation("member", summary)
    .input(z.object({ messageId }))
    .output(done)
    .handler(({ input, context }) =>
      withMessage(context, input.messageId, "author", async (change, _thread, message) => {
        if (await changeUnread(change, message, edit(message))) return {};
        throw new Refusal("CONFLICT", "The message has already been read or withdrawn.");
      }),
    );
}

function heldOnly(summary: string, isAllowed: boolean) {
  return operation("member", summary)
    .input(z.object({ messageId }))
    .output(done)
    .handler(({ input, context }) =>
      withMessage(context, input.messageId, "thread's owner", async (change, thread) => {
        if (await settleHeld(change, thread, input.messageId, isAllowed)) return {};
        throw new Refusal("CONFLICT", "The message is not being held.");
      }),
    );
}

export const messageOperations = {
  "messages.list": operation("member", "List the messages that a thread's agent has not read")
    .input(z.strictObject({ threadId }))
    .output(
      z.object({
        messages: z.array(
          z.object({
            id: z.string(),
            text: z.string(),
            mode: z.string(),
            source: z.string(),
            author: z.string().nullable(),
            userId: z.string().nullable(),
            held: z.boolean(),
            attachments: z.array(attachment),
          }),
        ),
      }),
    )
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      const isWaiting = sql`(${messages.state} = 'unread' or ${messages.state} = 'held')`;
      const rows = await hub.db
        .select()
        .from(messages)
        .where(and(eq(messages.threadId, id), isWaiting))
        .orderBy(messages.sentAtMicros, messages.position)
        .limit(1000);
      return {
        messages: rows.map((row) => ({
          ...row,
          author: row.authorName,
          held: row.state === "held",
          attachments: row.attachments ?? [],
        })),
      };
    }),

  "messages.edit": operation(
    "member",
    "Change your message; if it has been read, the thread goes on from that point with the new version",
  )
    .input(z.strictObject({ messageId, text: messageText }))
    .output(z.object({ messageId: z.string() }))
    .handler(({ input: { messageId, text }, context }) =>
      withMessage(context, messageId, "author", async (change, thread, message) => {
        if (await changeUnread(change, message, { text })) return { messageId };
        // With a plain `and`, the planner expects no match, and reads the whole transcript rather than back from its end.
        const isIt = sql`case when ${entries.type} = 'message' then ${entries.body} ->> 'messageId' = ${messageId} end`;
        const [read] = await change.tx
          .select({ seq: entries.seq })
          .from(entries)
          .where(and(eq(entries.threadId, thread.id), isIt))
          .orderBy(desc(entries.seq))
          .limit(1);
        if (!read) throw new Refusal("CONFLICT", "The message was withdrawn.");
        const outcome = await wakeWithin(change, {
          type: "message",
          key: `edit:${randomUUID()}`,
          target: { threadId: thread.id },
          source: "api",
          author: { user: context.user },
          text,
          attachments: message.attachments ?? undefined,
          mode: "interrupt",
          sentAtMicros: toMicros(context.hub.clock.now()),
          replacesSeq: read.seq,
        });
        return { messageId: outcome.messageId ?? messageId };
      }),
    ),

  "messages.withdraw": unreadOnly("Take back a message that has not been read", () => ({ text: undefined })),
  "messages.sendNow": unreadOnly("Interrupt the agent with a message that is waiting", ({ text }) => ({
    text,
    sendsNow: true,
  })),
  "messages.allow": heldOnly("Let a held message through to your thread", true),
  "messages.decline": heldOnly("Drop a held message", false),
};
