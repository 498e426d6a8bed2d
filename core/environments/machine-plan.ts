import { and, eq, isNotNull, ne } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { MountedImage } from "../images/mounted-image.ts";
import type { StoredDirectory } from "../machines/driver.ts";
import type { Machine } from "../machines/tables.ts";
import type { Project } from "../projects/tables.ts";
import { chooseSnapshot } from "../snapshots/choose-snapshot.ts";
import { type Thread, threads, waits } from "../threads/tables.ts";
import { findCopies } from "../tool-caches/copies.ts";
import type { Setup } from "./setup.ts";
import { MACHINE_SIZES, type MachineSize } from "./sizes.ts";

/** What a turn's machine is made of, whether it exists yet or not. */
export interface MachinePlan {
  size: MachineSize;
  image: MountedImage | null;
  /** It is awake on another image, and must sleep first. */
  needsRestart: boolean;
  snapshot?: string;
  /** Why a new machine has none. */
  noSnapshotReason?: string;
  caches: StoredDirectory[];
}

export const turnName = (thread: Thread): string => `${thread.id}:${thread.openTurn}`;

/** Whether ending the machine's processes would cut into work: this turn's, another's, or a background command. */
async function isBusy(hub: Hub, thread: Thread, machine: Machine): Promise<boolean> {
  if (machine.turn === turnName(thread)) return true;
  const isOnMachine = eq(threads.machineId, machine.id);
  const [otherTurns, commands] = await Promise.all([
    hub.db.$count(threads, and(isOnMachine, ne(threads.id, thread.id), isNotNull(threads.openTurn))),
    hub.db
      .select()
      .from(waits)
      .innerJoin(threads, eq(threads.id, waits.threadId))
      .where(and(isOnMachine, eq(waits.kind, "command"))),
  ]);
  return otherTurns > 0 || (commands.length > 0 && !thread.awaitsImage);
}

export async function planMachine(
  hub: Hub,
  thread: Thread,
  project: Project,
  { machineSize }: Setup,
  image: MountedImage | null,
  machine: Machine | null,
): Promise<MachinePlan> {
  const size = MACHINE_SIZES.find((known) => known === thread.machineSize) ?? machineSize;
  if (machine) {
    const disk = { size, snapshot: machine.snapshot ?? undefined, caches: machine.caches };
    if (!machine.isAwake || machine.image?.id === image?.id) return { ...disk, image, needsRestart: false };
    const needsRestart = !(await isBusy(hub, thread, machine));
    return { ...disk, image: needsRestart ? image : machine.image, needsRestart };
  }
  const [choice, caches] = await Promise.all([
    chooseSnapshot(hub, project, size, image?.layer ?? null),
    thread.trust === "ordinary" ? findCopies(hub, project.id) : [],
  ]);
  return { size, image, needsRestart: false, snapshot: choice.layer, noSnapshotReason: choice.reason, caches };
}
