import { MASK } from "../secrets/masker.ts";
import type { AssistantMessage, PromptMessage, ToolCall, ToolContent } from "./models.ts";

export function textOf(content: AssistantMessage["content"] | ToolContent[]): string {
  return content.flatMap((block) => (block.type === "text" ? [block.text] : [])).join("\n\n");
}

export function toolCallsOf(message: AssistantMessage): ToolCall[] {
  return message.content.filter((block) => block.type === "toolCall");
}

export function countImages(messages: PromptMessage[]): number {
  return messages.flatMap(({ content }) =>
    Array.isArray(content) ? content.filter(({ type }) => type === "image") : [],
  ).length;
}

/** A stored answer as a provider will take it back. */
export function toReplayed(message: AssistantMessage): AssistantMessage[] {
  // Providers refuse an answer that ends in thinking.
  const end = message.content.findLastIndex(
    (block) => block.type === "toolCall" || (block.type === "text" && block.text.trim()),
  );
  if (end < 0) return [];
  const content = message.content.filter(({ type }, index) => type !== "thinking" || index < end);
  // They also refuse thinking that was changed after they signed it. The library sends another model's answer without
  // its thinking, and without whatever each provider ties to that, such as the ids of OpenAI's calls.
  const isMasked = content.some((block) => block.type === "thinking" && JSON.stringify(block).includes(MASK));
  return [{ ...message, content, model: isMasked ? `${message.model}-masked` : message.model }];
}
