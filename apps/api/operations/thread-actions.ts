import { randomUUID } from "node:crypto";
import { z } from "zod";
import { findUploads, MAX_ATTACHMENTS } from "../../../core/attachments/attachments.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { type Change, inChange } from "../../../core/store/change.ts";
import { DELIVERY_MODES } from "../../../core/threads/entry.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { archiveThread, stopThread } from "../../../core/threads/stop-thread.ts";
import type { Thread } from "../../../core/threads/tables.ts";
import { announceChange, lockThread, updateThread } from "../../../core/threads/update-thread.ts";
import { wake } from "../../../core/wakes/wake.ts";
import { MAX_MESSAGE_CHARACTERS, type MessageEvent, toMicros } from "../../../core/wakes/wake-event.ts";
import { type Caller, done, operation, projectId, threadId } from "../operation.ts";

const text = z.string().max(MAX_MESSAGE_CHARACTERS).regex(/\S/, "must say something");
const idempotencyKey = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("A call repeated with the same key has its effect once");

const awaitWorkspaceImage = z
  .boolean()
  .optional()
  .describe("Queue the turn until the image that is being built is ready");
const attachmentIds = z.array(z.guid()).max(MAX_ATTACHMENTS).default([]).describe("From attachments.upload");
const model = z.string().max(200).optional().describe("provider/model");

const keyFor = ({ user }: Caller, given: string = randomUUID()): string => `api:${user.id}:${given}`;

async function say(
  { hub, user }: Caller,
  message: Pick<MessageEvent, "key" | "target" | "text" | "delivery" | "start" | "awaitsImage" | "attachments">,
) {
  const sentAtMicros = toMicros(hub.clock.now());
  const { thread, messageId, reason } = await wake(hub, {
    type: "message",
    source: "api",
    author: { user },
    sentAtMicros,
    ...message,
  });
  if (!thread || !messageId) throw new Refusal("FORBIDDEN", reason);
  return { id: thread.id, code: thread.code, messageId };
}

function changeThread(summary: string, apply: (change: Change, thread: Thread) => Promise<void>) {
  return operation("member", summary)
    .input(z.strictObject({ threadId }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      await inChange(hub, async (change) => {
        await apply(change, await lockThread(change.tx, id));
        announceChange(change, id);
      });
      return {};
    });
}

export const threadActions = {
  "threads.dispatch": operation("member", "Start a thread")
    .input(
      z.strictObject({
        projectId,
        text,
        model,
        machineSize: z.string().optional(),
        captain: z.boolean().default(false).describe("A long-lived thread that runs a crew"),
        awaitWorkspaceImage,
        attachmentIds,
        idempotencyKey,
      }),
    )
    .output(z.object({ id: z.string(), code: z.string(), messageId: z.string() }))
    .handler(async ({ input: { text, model, machineSize, ...input }, context }) => {
      const project = await requireProject(context.hub.db, context.user, input.projectId);
      if (model) await context.hub.models.find(model);
      // A conversation of its own is what makes a repeated call find the same thread.
      const key = keyFor(context, input.idempotencyKey);
      const target = { conversation: { platform: "dispatch", id: `${project.id}:${key}` } };
      return say(context, {
        key: `dispatch:${key}`,
        target,
        text,
        delivery: "steer",
        awaitsImage: input.awaitWorkspaceImage,
        attachments: await findUploads(context.hub, context.user, input.attachmentIds),
        start: { projectKey: project.id, model, machineSize, kind: input.captain ? "captain" : "task" },
      });
    }),

  "threads.continue": operation("member", "Send a message to a thread")
    .input(
      z.strictObject({
        threadId,
        text,
        delivery: z.enum(DELIVERY_MODES).default("interrupt"),
        awaitWorkspaceImage,
        attachmentIds,
        idempotencyKey,
      }),
    )
    .output(z.object({ messageId: z.string() }))
    .handler(async ({ input: { text, delivery, ...input }, context }) => {
      const { id } = await requireThread(context.hub.db, context.user, input.threadId);
      return say(context, {
        key: keyFor(context, input.idempotencyKey),
        target: { threadId: id },
        text,
        delivery,
        awaitsImage: input.awaitWorkspaceImage,
        attachments: await findUploads(context.hub, context.user, input.attachmentIds),
      });
    }),

  "threads.stop": changeThread("End the turn; what is queued waits for the next wake", stopThread),

  "threads.archive": changeThread("Stop a thread and put it away, until a person writes to it", archiveThread),

  "threads.unarchive": changeThread("Bring an archived thread back", ({ tx }, thread) =>
    updateThread(tx, thread, { archived: false }),
  ),
};
