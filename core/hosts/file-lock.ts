import { once } from "node:events";
import { startProgram } from "../run-program.ts";

/** Holds a file's lock until `release` or this process's death, whichever comes first. */
export async function holdLock(
  path: string,
  how: "--shared" | "--exclusive",
  wait: "wait" | "try",
): Promise<(() => Promise<void>) | undefined> {
  const holder = startProgram(
    ["flock", how, ...(wait === "try" ? ["--nonblock"] : []), path, "sh", "-c", "echo; read -r _"],
    { detached: true },
  );
  const closed = once(holder, "close");
  const isHeld = await Promise.race([once(holder.stdout, "data").then(() => true), closed.then(() => false)]);
  return isHeld ? async () => void (await Promise.all([holder.stdin.end(), closed])) : undefined;
}

/** Runs `work` while no other process on this host does so under the same path. */
export async function alone<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  const release = await holdLock(path, "--exclusive", "wait");
  return work().finally(release);
}
