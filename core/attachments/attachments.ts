import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { dirname } from "node:path/posix";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { and, eq, inArray, isNull, lt, or } from "drizzle-orm";
import { fileTypeFromBuffer } from "file-type";
import type { User } from "../access/tables.ts";
import type { ToolContent } from "../agent/models.ts";
import { DAY_MS, fromNow } from "../clock.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { Masker } from "../secrets/masker.ts";
import { storableText } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { toModelImage } from "./model-images.ts";
import { type Attachment, attachments } from "./tables.ts";

export const MAX_ATTACHMENT_BYTES = 25 * 2 ** 20;
export const MAX_ATTACHMENTS = 20;
const UNSENT_KEEP_MS = 7 * DAY_MS;
const DELETED_AT_ONCE = 100;

const objectKey = (id: string): string => `attachments/${id}`;

export function attachmentPath({ id, name }: Attachment): string {
  return `/var/tmp/attachments/${id.slice(0, 8)}/${name}`;
}

export async function storeAttachment(
  hub: Hub,
  givenName: string,
  content: Buffer,
  holder: { uploaderId?: string; threadId?: string } = {},
): Promise<Attachment> {
  const name = storableText(hub.masker, givenName.slice(-80)).replace(/[\p{Cc}/\\<>[\]"]|^\.+$/gu, "_") || "file";
  if (content.length > MAX_ATTACHMENT_BYTES)
    throw new Refusal("PAYLOAD_TOO_LARGE", `${name} is over ${MAX_ATTACHMENT_BYTES / 2 ** 20} MiB.`);
  const isText = isUtf8(content) && !content.includes(0);
  const kept = isText ? Buffer.from(hub.masker.mask(content.toString())) : content;
  const mimeType = isText ? "text/plain" : ((await fileTypeFromBuffer(content))?.mime ?? "application/octet-stream");
  const attachment = { id: randomUUID(), name, mimeType, bytes: kept.length };
  await hub.objects.put(objectKey(attachment.id), Readable.from([kept]));
  await hub.db.insert(attachments).values({ ...attachment, ...holder, createdAt: hub.clock.now() });
  return attachment;
}

export async function readAttachment(hub: Hub, { id, name }: Attachment): Promise<Buffer> {
  const content = await hub.objects.get(objectKey(id));
  if (!content) throw new Refusal("NOT_FOUND", `${name} is no longer stored.`);
  return buffer(content);
}

/** Makes files a thread's. One that is already another's stays there, and is copied: this gives the copies, by its id. */
export async function giveToThread(
  { hub, tx }: Change,
  threadId: string,
  files: Attachment[],
): Promise<Map<string, Attachment>> {
  const copies = new Map<string, Attachment>();
  if (files.length === 0) return copies;
  const ids = files.map(({ id }) => id);
  const isFree = or(isNull(attachments.threadId), eq(attachments.threadId, threadId));
  const given = await tx
    .update(attachments)
    .set({ threadId })
    .where(and(inArray(attachments.id, ids), isFree))
    .returning({ id: attachments.id });
  for (const file of files) {
    if (copies.has(file.id) || given.some(({ id }) => id === file.id)) continue;
    const copy = { ...file, id: randomUUID() };
    await hub.objects.put(objectKey(copy.id), Readable.from([await readAttachment(hub, file)]));
    await tx.insert(attachments).values({ ...copy, threadId, createdAt: hub.clock.now() });
    copies.set(file.id, copy);
  }
  return copies;
}

/** Deletes some of the old files that reached no thread, and says how many. A row goes only once its content has. */
export function deleteUnsentAttachments(hub: Hub): Promise<number> {
  const isOver = and(isNull(attachments.threadId), lt(attachments.createdAt, fromNow(hub.clock, -UNSENT_KEEP_MS)));
  return hub.db.transaction(async (tx) => {
    const some = tx.select({ id: attachments.id }).from(attachments).where(isOver).limit(DELETED_AT_ONCE);
    const deleted = await tx
      .delete(attachments)
      .where(and(inArray(attachments.id, some), isOver))
      .returning();
    await Promise.all(deleted.map(({ id }) => hub.objects.remove(objectKey(id))));
    return deleted.length;
  });
}

/** Hides further secrets in a stored text, once it is known which thread it is for. */
export async function maskAttachment(hub: Hub, masker: Masker, attachment: Attachment): Promise<void> {
  const text = attachment.mimeType === "text/plain" ? (await readAttachment(hub, attachment)).toString() : "";
  const masked = masker.mask(text);
  if (masked !== text) await hub.objects.put(objectKey(attachment.id), Readable.from([Buffer.from(masked)]));
}

/** What the model is shown of the images among these. A file's name is anyone's words, so its folder stands for it. */
export async function loadImages(hub: Hub, attached: Attachment[]): Promise<ToolContent[]> {
  const loaded = await Promise.allSettled(
    attached
      .filter(({ mimeType }) => mimeType.startsWith("image/"))
      .map((image) =>
        toModelImage(`The image in ${dirname(attachmentPath(image))}`, image.bytes, () => readAttachment(hub, image)),
      ),
  );
  return loaded.flatMap((result) => (result.status === "fulfilled" ? [result.value] : []));
}

export async function findUploads(hub: Hub, user: User, ids: string[]): Promise<Attachment[]> {
  if (ids.length === 0) return [];
  const { id, name, mimeType, bytes } = attachments;
  const found = await hub.db
    .select({ id, name, mimeType, bytes })
    .from(attachments)
    .where(and(inArray(id, ids), eq(attachments.uploaderId, user.id)));
  return ids.map((wanted) => {
    const attachment = found.find((upload) => upload.id === wanted);
    if (!attachment) throw new Refusal("NOT_FOUND", `You have uploaded no attachment ${wanted}.`);
    return attachment;
  });
}
