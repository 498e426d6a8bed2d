import { basename } from "node:path";
import { z } from "zod";
import { storeAttachment } from "../../attachments/attachments.ts";
import { Refusal } from "../../errors.ts";
import { readMachineFile } from "../../machines/files.ts";
import { post } from "../../outbox/post.ts";
import { underLease } from "../../threads/lease.ts";
import { platformDestinations } from "../../threads/progress.ts";
import { appendEntries } from "../../threads/transcript.ts";
import { defineTool } from "../tool.ts";
import { pathFields, toolPath } from "./paths.ts";

export const sendFile = defineTool({
  name: "send_file",
  description: "Sends a file or a screenshot from your machine to the people you work for.",
  input: z.object({ ...pathFields, caption: z.string().max(1000).default("") }),
  runsAlone: true,
  async run(input, context) {
    const { hub, thread, masker } = context;
    const path = toolPath(context, input);
    const content = await readMachineFile((await context.machine()).openShell, path, context.interrupted);
    const text = content.toString();
    if (masker.mask(text) !== text) throw new Refusal("FORBIDDEN", `${path} contains a secret.`);
    const attachment = await storeAttachment(hub, basename(path), content, { threadId: thread.id });
    await underLease(hub, thread, async (change, locked) => {
      await appendEntries(change, locked, [{ type: "file", attachment }]);
      for (const to of platformDestinations(locked))
        await post(change, to, { type: "file", attachment, caption: input.caption }, thread.id);
    });
    return { content: `Sent ${attachment.name}.` };
  },
});
