// An image that the provider refuses would fail every later call too. A refusal seldom says which image it is about,
// and may be about all of them together, so every image before it goes.
import type { Entry, EntryBody } from "../threads/entry.ts";
import type { ToolContent } from "./models.ts";

const LEFT_OUT: ToolContent = { type: "text", text: "[An image is left out here.]" };

/** A warning for the thread, which the model is shown too. */
export function imageRefusal(cause: string): EntryBody {
  const text = `The images so far are left out, since the provider refused them. To be seen again they must be fewer or smaller. It said: ${cause}`;
  return { type: "warning", text, hidesImages: true };
}

export const isImageRefusal = (entry: Entry): boolean => entry.type === "warning" && entry.hidesImages === true;

export function withoutRefusedImages(entries: Entry[]): Entry[] {
  const refusedAt = entries.findLast(isImageRefusal)?.seq ?? 0;
  const hide = (blocks: ToolContent[] = []) => blocks.map((block) => (block.type === "image" ? LEFT_OUT : block));
  return entries.map((entry) => {
    if (entry.seq > refusedAt) return entry;
    if (entry.type === "message") return { ...entry, images: hide(entry.images) };
    return entry.type === "tool_result" ? { ...entry, content: hide(entry.content) } : entry;
  });
}
