import { imageDimensionsFromData } from "image-dimensions";
import type { ToolContent } from "../agent/models.ts";

const SHOWN_TYPES = ["png", "jpeg", "gif", "webp"];
/** Providers take 5 MB of base64. */
const MAX_IMAGE_BYTES = 3_700_000;
const MAX_SIDE_PIXELS = 8000;

/** An image for the model to look at, or words on why no provider would take it. One that is too large is not read. */
export async function toModelImage(
  label: string,
  bytes: number,
  read: () => Buffer | Promise<Buffer>,
): Promise<ToolContent> {
  const notShown = (why: string): ToolContent => ({ type: "text", text: `[${label} is not shown: ${why}.]` });
  if (bytes > MAX_IMAGE_BYTES) return notShown(`it is over ${MAX_IMAGE_BYTES / 1e6} MB. Scale it down to look at it`);
  const content = await read();
  const { type = "", width = 0, height = 0 } = imageDimensionsFromData(content) ?? {};
  if (!SHOWN_TYPES.includes(type))
    return notShown("it is not a sound PNG, JPEG, GIF or WebP. Convert it to look at it");
  if (Math.max(width, height) > MAX_SIDE_PIXELS)
    return notShown(
      `it is ${width} by ${height} pixels. Scale it down or cut it up, to ${MAX_SIDE_PIXELS} a side at most`,
    );
  return { type: "image", mimeType: `image/${type}`, data: content.toString("base64") };
}
