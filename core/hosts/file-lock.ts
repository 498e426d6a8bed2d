import { once } from "node:events";
import { startProgram } from "../run-program.ts";

type Release = () => Promise<void>;

/**
 * Runs a program that takes hold of something, prints a line, and lets go when its input closes: at `release` or this
 * process's death, whichever comes first. Nothing comes back if it ends without a line.
 */
export async function holdThrough(argv: string[], cwd?: string): Promise<Release | undefined> {
  const holder = startProgram(argv, { cwd, detached: true });
  const closed = once(holder, "close");
  const isHeld = await Promise.race([once(holder.stdout, "data").then(() => true), closed.then(() => false)]);
  return isHeld ? async () => void (await Promise.all([holder.stdin.end(), closed])) : undefined;
}

export function holdLock(
  path: string,
  how: "--shared" | "--exclusive",
  wait: "wait" | "try",
): Promise<Release | undefined> {
  return holdThrough(["flock", how, ...(wait === "try" ? ["--nonblock"] : []), path, "sh", "-c", "echo; read -r _"]);
}

/** Runs `work` while no other process on this host does so under the same path. */
export async function alone<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const release = await holdLock(path, "--exclusive", "wait");
  return work().finally(release);
}
