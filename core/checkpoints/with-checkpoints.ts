import { eq } from "drizzle-orm";
import pLimit from "p-limit";
import type { TurnSetting } from "../agent/turn-setting.ts";
import type { Workspace } from "../agent/workspace.ts";
import { MINUTE_MS, SECOND_MS } from "../clock.ts";
import { describeError } from "../errors.ts";
import type { OpenShell } from "../machines/shell.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { entries } from "../threads/tables.ts";
import { readEntries } from "../threads/transcript.ts";
import { within } from "../within.ts";
import { restoreCheckpoint } from "./restore-checkpoint.ts";
import { saveCheckpoint } from "./save-checkpoint.ts";
import { checkpoints } from "./tables.ts";

/** How long a reply or a handover waits for its checkpoint, which then goes on behind it. */
const PATIENCE_MS = 2 * SECOND_MS;
const DURING_TURN_MS = 2 * MINUTE_MS;

const NEW_MACHINE =
  "This is a new machine: the last one was removed after a long sleep, or lost with its host. Its processes, " +
  "what you installed, ignored files and files outside the checkouts are gone.";

async function hadMachineBefore({ hub, thread }: TurnSetting): Promise<boolean> {
  const [first] = await readEntries(hub.db, thread.id, 0, { matching: eq(entries.type, "machine_created"), limit: 1 });
  return first !== undefined && first.seq < (thread.openTurn ?? 0);
}

/** Restores a new disk's checkouts when the turn first uses them, and saves them however the turn ends. */
export function withCheckpoints(setting: TurnSetting, workspace: Workspace): Workspace & AsyncDisposable {
  const { hub, thread, project, masker } = setting;
  if (thread.computerId) return { ...workspace, [Symbol.asyncDispose]: async () => {} };
  const { machineId } = thread;
  const news: string[] = [];
  /** Until it has been restored, a checkout must not be saved over its checkpoint. */
  const unchecked = new Set(project.repositories);
  const oneRestoreAtATime = pLimit(1);
  const oneSaveAtATime = pLimit(1);
  let isUnsaved = false;
  let mayBeReplacement = !setting.hasMachine && (thread.openTurn ?? 0) > 1;
  const warn = (text: string) => recordEntry(hub, thread.id, { type: "warning", text: masker.mask(text) });

  async function restore(openShell: OpenShell): Promise<void> {
    if (unchecked.size === 0) return;
    const rows = await hub.db.select().from(checkpoints).where(eq(checkpoints.machineId, machineId));
    const lines: string[] = [];
    for (const repository of unchecked) {
      const row = rows.find((saved) => saved.repository === repository.name);
      const restoration = row && (await restoreCheckpoint(hub, openShell, repository, row));
      if (restoration === "not cloned") continue;
      unchecked.delete(repository);
      if (restoration) lines.push(restoration.news);
    }
    // No row need have come down, as after a backup is restored.
    const isReplacement = lines.length > 0 || (mayBeReplacement && (await hadMachineBefore(setting)));
    mayBeReplacement = false;
    if (!isReplacement) return;
    const text = [NEW_MACHINE, ...lines].join("\n");
    news.push(masker.mask(text));
    await warn(text);
  }

  function save(): Promise<void> {
    return oneSaveAtATime(async () => {
      for (const repository of new Set(project.repositories).difference(unchecked)) {
        await saveCheckpoint(hub, machineId, repository)
          .catch((error) => warn(`${repository.name} was not checkpointed: ${describeError(error)}`))
          .catch((err) => hub.log.warn({ err, threadId: thread.id }, "A checkpoint failed"));
      }
    });
  }

  async function saveLast(): Promise<void> {
    if (!isUnsaved) return;
    isUnsaved = false;
    await within(PATIENCE_MS, save());
  }

  const timer = setInterval(() => isUnsaved && save(), DURING_TURN_MS);
  return {
    async machine(callText) {
      const machine = await workspace.machine(callText);
      await oneRestoreAtATime(restore, machine.openShell);
      // The other threads push nothing, and always start from the commit that they were pointed at.
      isUnsaved = thread.trust === "ordinary";
      return machine;
    },
    takeNews: () => [...workspace.takeNews(), ...news.splice(0)],
    async finish(outcome) {
      await Promise.all([workspace.finish(outcome), outcome !== "stopped" && saveLast()]);
    },
    [Symbol.asyncDispose]() {
      clearInterval(timer);
      return saveLast();
    },
  };
}
