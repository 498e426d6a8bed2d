import { join } from "node:path";
import { holdThrough } from "./file-lock.ts";

// Without root there is no cgroup to freeze, and the machines run on. The timeout is for a worker that is frozen itself.
const PAUSE = `each() {
  for state in */runc/*; do runc --root "\${state%/*}" "$1" "\${state##*/}" &>/dev/null & done
  wait
}
trap 'each resume' EXIT
each pause
echo
read -r -t 60`;

/** Runs `work` while this host's local machines stand still. Workers take turns at it. */
export async function whilePaused(dataDirectory: string, work: () => Promise<void>): Promise<void> {
  const argv = ["flock", join(dataDirectory, "machines"), "bash", "--norc", "-c", PAUSE];
  const resume = await holdThrough(argv, join(dataDirectory, "machines"));
  await work().finally(resume);
}
