import { z } from "zod";
import { Refusal } from "../../errors.ts";
import { recoverBackground, startInBackground } from "../../waiting/start-in-background.ts";
import { defineTool, repositoryField } from "../tool.ts";
import { startDirectory } from "./paths.ts";
import { commandToolOutput, runForTool } from "./run-for-tool.ts";

/** Linux takes no argument over 128 KiB. */
const MAX_COMMAND_BYTES = 120_000;

const FOREGROUND_SECONDS = 600;
const BACKGROUND_SECONDS = 4 * 3600;

export const bash = defineTool({
  name: "bash",
  description:
    "Runs a command in a new bash, in the repository's checkout, and gives its output and exit code. Long output is " +
    "cut in the middle and kept whole in a file. A server started with & keeps running until the machine sleeps.",
  input: z.object({
    command: z
      .string()
      .refine((command) => Buffer.byteLength(command) <= MAX_COMMAND_BYTES, "is too long: use write_file"),
    timeoutSeconds: z
      .number()
      .positive()
      .max(BACKGROUND_SECONDS)
      .optional()
      .describe(`${FOREGROUND_SECONDS} unless set; in the background, ${BACKGROUND_SECONDS}`),
    background: z.boolean().default(false).describe("Return at once, and keep the machine awake until it ends"),
    wake: z
      .boolean()
      .default(true)
      .describe("Whether you wait for a background command's end, and are woken by it. Set false for a server"),
    repository: repositoryField,
  }),
  async run({ command, timeoutSeconds, background, wake, repository }, context) {
    const directory = startDirectory(context, repository);
    if (background && wake && context.thread.kind === "review")
      throw new Refusal("BAD_REQUEST", "Not run: a review ends with its turn, so run this in the foreground.");
    if (background)
      return startInBackground(context, {
        command,
        directory,
        wake,
        timeoutSeconds: timeoutSeconds ?? BACKGROUND_SECONDS,
      });
    return commandToolOutput(
      context,
      await runForTool(context, command, directory, timeoutSeconds ?? FOREGROUND_SECONDS),
    );
  },
  async recover({ timeoutSeconds = FOREGROUND_SECONDS, background }, context) {
    if (background) return recoverBackground(context);
    return commandToolOutput(context, await runForTool(context, undefined, "/workspace", timeoutSeconds));
  },
});
