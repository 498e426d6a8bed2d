import { runProgram } from "../../run-program.ts";

export const isRootless = process.getuid?.() !== 0;

/**
 * The id that is root inside every machine: one mapping for all, so that they share layers. Under root it lies
 * beyond the ranges given to users; otherwise it is the first of the user's subordinate ids, as `asOwner` sees them.
 */
export const FIRST_ID = isRootless ? 1 : 1_900_000_000;
export const ID_COUNT = 65_535;

/** Runs a program with power over machines' files, in a mount namespace that disappears with it. */
export function asOwner(argv: string[]): string[] {
  return ["unshare", ...(isRootless ? ["--map-auto", "--map-root-user"] : []), "--mount", ...argv];
}

export async function removeOwnedTree(path: string): Promise<void> {
  await runProgram(asOwner(["rm", "-rf", "--one-file-system", "--", path]));
}
