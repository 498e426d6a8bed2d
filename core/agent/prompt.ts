import { attachmentPath } from "../attachments/attachments.ts";
import { cutMiddle } from "../cut-middle.ts";
import type { Entry } from "../threads/entry.ts";
import { markAsData, markAsMessage } from "./mark-as-data.ts";
import { textOf, toReplayed } from "./messages.ts";
import type { Model, PromptMessage } from "./models.ts";
import { isImageRefusal, withoutRefusedImages } from "./refused-images.ts";

/** On the low side, so that estimates of size err upwards. */
export const CHARACTERS_PER_TOKEN = 3;

/** The last compaction, and what it kept or what came after it, less the images that the provider has refused. */
export function visibleEntries(all: Entry[]): Entry[] {
  const entries = withoutRefusedImages(all);
  const compaction = entries.findLast((entry) => entry.type === "compaction");
  if (!compaction) return entries;
  return [compaction, ...entries.filter(({ seq, type }) => seq >= compaction.keptFrom && type !== "compaction")];
}

/** An entry as the model sees it. It depends on that entry alone, so the prompt's prefix never changes. */
export function toPromptMessages(entry: Entry, model: Model): PromptMessage[] {
  const timestamp = entry.at.getTime();
  const fromUser = (content: string): PromptMessage[] => [{ role: "user", content, timestamp }];
  switch (entry.type) {
    case "message": {
      const files =
        entry.attachments?.map((attachment) => `\n[Attached: ${attachmentPath(attachment)}]`).join("") ?? "";
      const said = cutMiddle(entry.text, (model.contextTokens * CHARACTERS_PER_TOKEN) / 2) + files;
      const text = (entry.userId || entry.isInstruction ? markAsMessage : markAsData)(entry.source, entry.author, said);
      return entry.images?.length
        ? [{ role: "user", content: [{ type: "text", text }, ...entry.images], timestamp }]
        : fromUser(text);
    }
    case "assistant": {
      if (entry.message.stopReason !== "aborted") return toReplayed(entry.message);
      const partial = textOf(entry.message.content);
      return partial ? fromUser(markAsData("your own answer, cut off before anyone saw it", null, partial)) : [];
    }
    case "tool_result": {
      const { toolCallId, toolName, content, isError } = entry;
      return [{ role: "toolResult", toolCallId, toolName, content, isError, timestamp }];
    }
    case "compaction":
      return fromUser(`Your own summary of this thread so far:\n\n${entry.summary}`);
    case "warning":
      return isImageRefusal(entry) ? fromUser(markAsData("rouse", null, entry.text)) : [];
    case "turn_ended":
      return entry.outcome === "stopped" ? fromUser(markAsData("rouse", null, "A person stopped your work here.")) : [];
    default:
      return [];
  }
}
