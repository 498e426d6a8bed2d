import { imageDimensionsFromData } from "image-dimensions";
import { blocksOf, signatureOf, textIn, type WireRequest } from "./wire.ts";

const MANY_IMAGES = 20;

function findMessageFault({ messages }: WireRequest): string | undefined {
  if (messages[0]?.role !== "user" || messages.at(-1)?.role !== "user")
    return "messages must begin and end with the user's";
  let calls: (string | undefined)[] = [];
  for (const { content } of messages) {
    const blocks = blocksOf(content);
    const results = blocks.filter(({ type }) => type === "tool_result");
    if (results.map((block) => block.tool_use_id).join() !== calls.join())
      return "each tool_use needs its tool_result in the next message";
    if (blocks.length === 0 || blocks.some(({ text }) => text === "")) return "content must not be empty";
    // The client library patches a gap with these words, which would hide it from the check above.
    if (textIn(results) === "No result provided") return "a tool_result was missing";
    if (blocks.at(-1)?.type === "thinking") return "The final block in an assistant message cannot be `thinking`";
    if (blocks.some(({ thinking, signature }) => thinking !== undefined && signature !== signatureOf(thinking)))
      return "Invalid `signature` in `thinking` block";
    calls = blocks.filter(({ type }) => type === "tool_use").map(({ id }) => id);
  }
  return undefined;
}

function findToolFault({ tools = [] }: WireRequest): string | undefined {
  const names = tools.flatMap(({ input_schema }) => Object.keys(input_schema.properties ?? {}));
  return names.every((name) => /^[\w.-]{1,64}$/.test(name))
    ? undefined
    : "input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'";
}

function findImageFault({ messages }: WireRequest): string | undefined {
  const images = messages
    .flatMap(({ content }) => blocksOf(content))
    .flatMap((block) => [block, ...blocksOf(block.content)])
    .flatMap(({ source }) => source ?? []);
  const maxPixels = images.length > MANY_IMAGES ? 2000 : 8000;
  for (const { data } of images) {
    const size = imageDimensionsFromData(Buffer.from(data, "base64"));
    if (!size) return "Could not process image";
    if (Math.max(size.width, size.height) > maxPixels)
      return `At least one of the image dimensions exceed max allowed size: ${maxPixels} pixels`;
  }
  return undefined;
}

/** What the real API would refuse in a request. */
export function findFault(request: WireRequest): string | undefined {
  return findMessageFault(request) ?? findToolFault(request) ?? findImageFault(request);
}
