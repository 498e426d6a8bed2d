import { and, eq } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { MountedImage } from "../images/mounted-image.ts";
import type { StoredDirectory } from "../machines/driver.ts";
import { hasWork } from "../machines/has-work.ts";
import { type Machine, machines } from "../machines/tables.ts";
import type { Project } from "../projects/tables.ts";
import { chooseSnapshot } from "../snapshots/choose-snapshot.ts";
import type { Thread } from "../threads/tables.ts";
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

/** A machine that is awake keeps its image while ending its processes would cut into work, this turn's included. */
export async function chooseImage(
  hub: Hub,
  thread: Thread,
  machine: Machine,
  wanted: MountedImage | null,
): Promise<Pick<MachinePlan, "image" | "needsRestart">> {
  if (!machine.isAwake || machine.image?.id === wanted?.id) return { image: wanted, needsRestart: false };
  const isBusy =
    machine.turn === turnName(thread) ||
    (await hub.db.$count(machines, and(eq(machines.id, machine.id), hasWork(hub.db, thread)))) > 0;
  return { image: isBusy ? machine.image : wanted, needsRestart: !isBusy };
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
    return { ...disk, ...(await chooseImage(hub, thread, machine, image)) };
  }
  const [choice, caches] = await Promise.all([
    chooseSnapshot(hub, project, size, image?.layer ?? null),
    thread.trust === "ordinary" ? findCopies(hub, project.id) : [],
  ]);
  return { size, image, needsRestart: false, snapshot: choice.layer, noSnapshotReason: choice.reason, caches };
}
