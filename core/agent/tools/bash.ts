import { z } from "zod";
import { defineTool, repositoryField } from "../tool.ts";
import { startDirectory } from "./paths.ts";
import { commandToolOutput, runForTool } from "./run-for-tool.ts";

/** Linux takes no argument over 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;

export const bash = defineTool({
  name: "bash",
  description:
    "Runs a command in a new bash, in the repository's checkout, and gives its output and exit code. Long output is " +
    "cut in the middle and kept whole in a file. A server started with & keeps running after the command ends.",
  input: z.object({
    command: z
      .string()
      .refine((command) => Buffer.byteLength(command) <= MAX_COMMAND_BYTES, "is too long: use write_file"),
    timeoutSeconds: z
      .number()
      .positive()
      .max(4 * 3600)
      .default(600),
    repository: repositoryField,
  }),
  async run({ command, timeoutSeconds, repository }, context) {
    return commandToolOutput(
      context,
      await runForTool(context, command, startDirectory(context.project, repository), timeoutSeconds),
    );
  },
  async recover({ timeoutSeconds }, context) {
    return commandToolOutput(context, await runForTool(context, undefined, "/workspace", timeoutSeconds));
  },
});
