// Anthropic's Messages API, as far as the scripted model speaks it.
import { hash, randomUUID } from "node:crypto";

export interface Block {
  type: string;
  text?: string;
  thinking?: string;
  signature?: string;
  source?: { data: string };
  id?: string;
  tool_use_id?: string;
  content?: string | Block[];
}

export interface WireRequest {
  model: string;
  system?: Block[];
  tools?: { name: string; input_schema: { properties?: object } }[];
  messages: { role: string; content: string | Block[] }[];
}

export interface Answer {
  text?: string;
  thinking?: string;
  calls?: { name: string; input: object }[];
  /** Stands in for the usual estimate. */
  outputTokens?: number;
  /** Ends as an answer does that reaches the output limit. */
  isCutOff?: boolean;
  /** The stream stays open after the text until this settles. */
  stall?: Promise<unknown>;
}

export const blocksOf = (content: string | Block[] = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

export function textIn(content: string | Block[] | undefined): string {
  return blocksOf(content)
    .map((block) => block.text ?? textIn(block.content))
    .join("\n");
}

export const signatureOf = (thinking: string): string => hash("sha256", thinking, "base64");

export async function* answerEvents(model: string, answer: Answer, usage: object): AsyncGenerator<string> {
  const event = (type: string, data: object = {}) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`;
  const { text, thinking, calls = [] } = answer;
  const blocks: [start: object, ...deltas: object[]][] = [];
  if (thinking) {
    blocks.push([
      { type: "thinking", thinking: "" },
      { type: "thinking_delta", thinking },
      { type: "signature_delta", signature: signatureOf(thinking) },
    ]);
  }
  if (text)
    blocks.push([
      { type: "text", text: "" },
      ...(text.match(/[\s\S]{1,24}/gu) ?? []).map((piece) => ({ type: "text_delta", text: piece })),
    ]);
  for (const { name, input } of calls) {
    blocks.push([
      { type: "tool_use", id: `toolu_${randomUUID().slice(-12)}`, name, input: {} },
      { type: "input_json_delta", partial_json: JSON.stringify(input) },
    ]);
  }
  yield event("message_start", {
    message: { id: `msg_${randomUUID()}`, type: "message", role: "assistant", model, content: [], usage },
  }) +
    blocks
      .flatMap(([content_block, ...deltas], index) => [
        event("content_block_start", { index, content_block }),
        ...deltas.map((delta) => event("content_block_delta", { index, delta })),
        event("content_block_stop", { index }),
      ])
      .join("");
  await answer.stall;
  const output_tokens = answer.outputTokens ?? Math.ceil(JSON.stringify(blocks).length / 16);
  yield event("message_delta", {
    delta: { stop_reason: answer.isCutOff ? "max_tokens" : calls.length > 0 ? "tool_use" : "end_turn" },
    usage: { output_tokens },
  }) + event("message_stop");
}
