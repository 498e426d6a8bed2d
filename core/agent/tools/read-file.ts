import { fileTypeFromBuffer } from "file-type";
import { z } from "zod";
import { toModelImage } from "../../attachments/model-images.ts";
import { readMachineFile } from "../../machines/files.ts";
import { defineTool, type ToolContext, type ToolOutput } from "../tool.ts";
import { pathFields, toolPath } from "./paths.ts";

const input = z.object({
  ...pathFields,
  startLine: z.int().min(1).default(1),
  lineCount: z.int().min(1).default(2000),
});

function page(text: string, { startLine, lineCount }: z.infer<typeof input>, maxCharacters: number): string {
  const lines = text.split(/(?<=\n)/);
  if (startLine > lines.length) return `[The file has only ${lines.length} lines.]`;
  let shown = "";
  let next = startLine;
  for (const line of lines.slice(startLine - 1, startLine - 1 + lineCount)) {
    if (shown && shown.length + line.length > maxCharacters) break;
    shown += line;
    next++;
  }
  return next > lines.length
    ? shown
    : `${shown}[Lines ${startLine} to ${next - 1} of ${lines.length}. Go on with startLine ${next}.]`;
}

async function read(given: z.infer<typeof input>, context: ToolContext): Promise<ToolOutput> {
  const path = toolPath(context, given);
  const bytes = await readMachineFile((await context.machine()).openShell, path, context.interrupted);
  if (!bytes.includes(0))
    return { content: page(context.masker.mask(bytes.toString()), given, context.maxCharacters) || "(empty file)" };

  const mimeType = (await fileTypeFromBuffer(bytes))?.mime ?? "binary data";
  if (!mimeType.startsWith("image/"))
    return { content: `${path} is ${mimeType}, ${bytes.length} bytes. Examine it with bash.`, isError: true };
  const shown = await toModelImage(path, bytes.length, () => bytes);
  return { content: [shown], isError: shown.type !== "image" };
}

export const readFile = defineTool({
  name: "read_file",
  description: "Reads a text file, or shows you a PNG, JPEG, GIF or WebP image.",
  input,
  run: read,
  // Reading changes nothing, so it can simply be done again.
  isRepeatable: true,
});
