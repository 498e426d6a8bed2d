import { z } from "zod";
import { writeMachineFile } from "../../machines/files.ts";
import { defineTool } from "../tool.ts";
import { pathFields, toolPath } from "./paths.ts";

export const writeFile = defineTool({
  name: "write_file",
  description:
    "Creates a file, and its folders, or replaces all that is in it. To change part of a file, use edit_file.",
  input: z.object({ ...pathFields, content: z.string() }),
  runsAlone: true,
  async run(input, context) {
    const path = toolPath(context, input);
    const content = Buffer.from(input.content);
    await writeMachineFile((await context.machine()).openShell, path, content);
    return { content: `Wrote ${content.length} bytes to ${path}.` };
  },
});
