import { randomUUID } from "node:crypto";
import { z } from "zod";
import { findUploads, MAX_ATTACHMENTS } from "../../../core/attachments/attachments.ts";
import { machineSize } from "../../../core/environments/setup.ts";
import { Refusal } from "../../../core/errors.ts";
import { branchOff } from "../../../core/helpers/branch-off.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { type Change, inChange } from "../../../core/store/change.ts";
import { SEND_MODES } from "../../../core/threads/entry.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { archiveThread, stopThread } from "../../../core/threads/stop-thread.ts";
import type { Thread } from "../../../core/threads/tables.ts";
import { announceChange, lockThread, updateThread } from "../../../core/threads/update-thread.ts";
import { wake } from "../../../core/wakes/wake.ts";
import { MAX_MESSAGE_CHARACTERS, type MessageEvent, toMicros } from "../../../core/wakes/wake-event.ts";
import { stopWatch } from "../../../core/watches/watch-tools.ts";
import { type Caller, done, operation, projectId, threadId } from "../operation.ts";
import { requireOwnComputer } from "./computers.ts";

export const messageText = z.string().max(MAX_MESSAGE_CHARACTERS).regex(/\S/, "must say something");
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

const quote = z.string().max(20_000).optional().describe("A passage of the thread that the text is about");
const started = z.object({ id: z.string(), code: z.string() });

const keyFor = ({ user }: Caller, given: string = randomUUID()): string => `api:${user.id}:${given}`;

async function say(
  { hub, user }: Caller,
  message: Pick<MessageEvent, "key" | "target" | "text" | "mode" | "start" | "model" | "awaitsImage" | "attachments">,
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
        text: messageText,
        model,
        machineSize: machineSize.optional(),
        computerId: z.guid().optional().describe("Work in a folder of your own, from computers.list"),
        captain: z.boolean().default(false).describe("A long-lived thread that runs a crew"),
        awaitWorkspaceImage,
        attachmentIds,
        idempotencyKey,
      }),
    )
    .output(started.extend({ messageId: z.string() }))
    .handler(async ({ input: { text, model, machineSize, computerId, ...input }, context }) => {
      const project = await requireProject(context.hub.db, context.user, input.projectId);
      if (model) await context.hub.models.find(model);
      if (computerId) await requireOwnComputer(context, computerId);
      // A conversation of its own is what makes a repeated call find the same thread.
      const key = keyFor(context, input.idempotencyKey);
      const target = { conversation: { platform: "dispatch", id: `${project.id}:${key}` } };
      return say(context, {
        key: `dispatch:${key}`,
        target,
        text,
        mode: "steer",
        awaitsImage: input.awaitWorkspaceImage,
        attachments: await findUploads(context.hub, context.user, input.attachmentIds),
        start: { projectKey: project.id, model, machineSize, computerId, kind: input.captain ? "captain" : "task" },
      });
    }),

  "threads.continue": operation("member", "Send a message to a thread")
    .input(
      z.strictObject({
        threadId,
        text: messageText,
        model,
        delivery: z.enum(SEND_MODES).default("interrupt"),
        awaitWorkspaceImage,
        attachmentIds,
        idempotencyKey,
      }),
    )
    .output(z.object({ messageId: z.string() }))
    .handler(async ({ input: { text, delivery, model, ...input }, context }) => {
      const { id } = await requireThread(context.hub.db, context.user, input.threadId);
      if (model) await context.hub.models.find(model);
      return say(context, {
        key: keyFor(context, input.idempotencyKey),
        target: { threadId: id },
        text,
        mode: delivery,
        model,
        awaitsImage: input.awaitWorkspaceImage,
        attachments: await findUploads(context.hub, context.user, input.attachmentIds),
      });
    }),

  "threads.fork": operation(
    "member",
    "Start a thread on a new machine from this one's conversation, or a summary of it",
  )
    .input(z.strictObject({ threadId, text: messageText.optional(), quote, summary: z.boolean().default(false) }))
    .output(started)
    .handler(async ({ input, context: { hub, user } }) =>
      branchOff(hub, user, await requireThread(hub.db, user, input.threadId), { kind: "fork", ...input }),
    ),

  "threads.side": operation("member", "Ask something beside a thread, on its machine, without disturbing it")
    .input(z.strictObject({ threadId, text: messageText, quote }))
    .output(started)
    .handler(async ({ input, context: { hub, user } }) =>
      branchOff(hub, user, await requireThread(hub.db, user, input.threadId), { kind: "side", ...input }),
    ),

  "threads.stopWatching": operation("member", "End one of a thread's watches")
    .input(z.strictObject({ threadId, watchId: z.guid() }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      await stopWatch(hub.db, (await requireThread(hub.db, user, input.threadId)).id, input.watchId);
      return {};
    }),

  "threads.stop": changeThread("End the turn; what is queued waits for the next wake", stopThread),

  "threads.archive": changeThread("Stop a thread and put it away, until a person writes to it", archiveThread),

  "threads.unarchive": changeThread("Bring an archived thread back", ({ tx }, thread) =>
    updateThread(tx, thread, { archived: false }),
  ),
};
