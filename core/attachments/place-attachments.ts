import type { Hub } from "../hub.ts";
import { writeMachineFile } from "../machines/files.ts";
import type { RunningMachine } from "../machines/running-machine.ts";
import { quote, runScript } from "../machines/shell.ts";
import type { Entry } from "../threads/entry.ts";
import { attachmentPath, readAttachment } from "./attachments.ts";

/** Puts the files of the messages among `entries` on the machine. `placed` remembers them for the rest of the turn. */
export async function placeAttachments(
  hub: Hub,
  machine: RunningMachine,
  entries: Entry[],
  placed: Map<string, Promise<unknown>>,
): Promise<RunningMachine> {
  for (const attachment of entries.flatMap((entry) => (entry.type === "message" && entry.attachments) || [])) {
    if (placed.has(attachment.id)) continue;
    const path = attachmentPath(attachment);
    const place = async () => {
      if ((await runScript(machine.openShell, `[[ -e ${quote(path)} ]]`)).exitCode === 0) return;
      await writeMachineFile(machine.openShell, path, await readAttachment(hub, attachment));
    };
    placed.set(
      attachment.id,
      place().catch((err) => hub.log.warn({ err }, "An attachment did not reach its machine")),
    );
  }
  await Promise.all(placed.values());
  return machine;
}
