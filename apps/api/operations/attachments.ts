import { eq } from "drizzle-orm";
import { z } from "zod";
import { MAX_ATTACHMENT_BYTES, readAttachment, storeAttachment } from "../../../core/attachments/attachments.ts";
import { attachments } from "../../../core/attachments/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { operation } from "../operation.ts";

export const attachment = z.object({ id: z.string(), name: z.string(), mimeType: z.string(), bytes: z.number() });

export const attachmentOperations = {
  "attachments.upload": operation("member", "Store a file, to send with a message")
    .input(
      z.strictObject({
        name: z.string().min(1).max(500),
        base64: z.base64().max(Math.ceil(MAX_ATTACHMENT_BYTES / 3) * 4),
      }),
    )
    .output(attachment)
    .handler(({ input, context: { hub, user } }) =>
      storeAttachment(hub, input.name, Buffer.from(input.base64, "base64"), { uploaderId: user.id }),
    ),

  "attachments.download": operation("member", "Fetch a file of a thread")
    .input(z.strictObject({ attachmentId: z.guid() }))
    .output(attachment.extend({ base64: z.string() }))
    .handler(async ({ input: { attachmentId }, context: { hub, user } }) => {
      const [found] = await hub.db.select().from(attachments).where(eq(attachments.id, attachmentId));
      if (!found || (!found.threadId && found.uploaderId !== user.id))
        throw new Refusal("NOT_FOUND", `There is no attachment ${attachmentId}.`);
      if (found.threadId) await requireThread(hub.db, user, found.threadId);
      return { ...found, base64: (await readAttachment(hub, found)).toString("base64") };
    }),
};
