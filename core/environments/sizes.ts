import type { MachineSpec } from "../machines/driver.ts";

export const GB = 2 ** 30;

/** From small to large. Sizes with the same disk form a tier. */
export const MACHINE_SIZES = ["small", "medium", "large", "ultra", "hyper", "big-guy"] as const;
export type MachineSize = (typeof MACHINE_SIZES)[number];
export const DEFAULT_SIZE: MachineSize = "large";

type Limits = Required<Pick<MachineSpec, "cpus" | "memoryBytes" | "diskBytes">>;
const limits = (cpus: number, memory: number, disk: number): Limits => ({
  cpus,
  memoryBytes: memory * GB,
  diskBytes: disk * GB,
});

export const LIMITS: Record<MachineSize, Limits> = {
  small: limits(1, 4, 64),
  medium: limits(2, 8, 64),
  large: limits(4, 16, 64),
  ultra: limits(8, 32, 64),
  hyper: limits(16, 64, 128),
  "big-guy": limits(16, 128, 256),
};

/** Whether a snapshot built at one size can be restored on a machine of another. */
export function canRestore(builtAt: MachineSize, machine: MachineSize): boolean {
  const [build, wanted] = [LIMITS[builtAt], LIMITS[machine]];
  return wanted.diskBytes === build.diskBytes && wanted.cpus <= build.cpus && wanted.memoryBytes <= build.memoryBytes;
}

/** The project's own size, and with `smallerSizes` the top size of each lower tier. */
export function sizesToBuild(size: MachineSize, smallerSizes: boolean): MachineSize[] {
  const lower = smallerSizes ? MACHINE_SIZES.filter((other) => LIMITS[other].diskBytes < LIMITS[size].diskBytes) : [];
  return [size, ...new Map(lower.map((other) => [LIMITS[other].diskBytes, other])).values()];
}
