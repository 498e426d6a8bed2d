import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { and, eq, inArray } from "drizzle-orm";
import { fileTypeFromBuffer } from "file-type";
import type { User } from "../access/tables.ts";
import type { ToolContent } from "../agent/models.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { Masker } from "../secrets/masker.ts";
import { storableText } from "../secrets/storable.ts";
import { type Attachment, attachments } from "./tables.ts";

export const MAX_ATTACHMENT_BYTES = 25 * 2 ** 20;
export const MAX_ATTACHMENTS = 20;
export const IMAGE_TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/** Providers take 5 MB of base64. */
export const MAX_IMAGE_BYTES = 3_700_000;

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

/** Hides further secrets in a stored text, once it is known which thread it is for. */
export async function maskAttachment(hub: Hub, masker: Masker, attachment: Attachment): Promise<void> {
  const text = attachment.mimeType === "text/plain" ? (await readAttachment(hub, attachment)).toString() : "";
  const masked = masker.mask(text);
  if (masked !== text) await hub.objects.put(objectKey(attachment.id), Readable.from([Buffer.from(masked)]));
}

/** The attachments that a model can look at. */
export async function loadImages(hub: Hub, attached: Attachment[]): Promise<ToolContent[]> {
  const images = attached.filter(({ mimeType, bytes }) => IMAGE_TYPES.includes(mimeType) && bytes <= MAX_IMAGE_BYTES);
  const loaded = await Promise.allSettled(
    images.map(async (image) => ({
      type: "image" as const,
      mimeType: image.mimeType,
      data: (await readAttachment(hub, image)).toString("base64"),
    })),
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
