import { z } from "zod";
import { readMachineFile, writeMachineFile } from "../../machines/files.ts";
import { defineTool } from "../tool.ts";
import { pathFields, toolPath } from "./paths.ts";

/** Works on bytes, so that the rest of the file stays as it is, whatever its encoding. */
function replaceOnce(file: Buffer, oldText: string, newText: string): Buffer {
  const isWindowsFile = file.includes("\r\n") && !/(?<!\r)\n/.test(file.toString("latin1"));
  const inFileStyle = (text: string) => Buffer.from(isWindowsFile ? text.replace(/\r?\n/g, "\r\n") : text);
  const old = inFileStyle(oldText);
  const at = file.indexOf(old);
  if (at < 0) throw new Error("oldText is not in the file. Read it again, and copy the text exactly.");
  if (file.includes(old, at + 1))
    throw new Error("oldText is in the file more than once. Add lines around it until it is unique.");
  return Buffer.concat([file.subarray(0, at), inFileStyle(newText), file.subarray(at + old.length)]);
}

export const editFile = defineTool({
  name: "edit_file",
  description: "Replaces oldText, which must be in the file exactly once, with newText.",
  input: z.object({ ...pathFields, oldText: z.string().min(1), newText: z.string() }),
  runsAlone: true,
  async run(input, context) {
    const path = toolPath(context, input);
    const { openShell } = await context.machine();
    const file = await readMachineFile(openShell, path, context.interrupted);
    await writeMachineFile(openShell, path, replaceOnce(file, input.oldText, input.newText));
    return { content: `Edited ${path}.` };
  },
});
