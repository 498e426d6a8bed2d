import { once } from "node:events";
import { join } from "node:path";
import { asOwner } from "../core/machines/local/identity.ts";
import { runProgram, startProgram, succeeded } from "../core/run-program.ts";
import { time } from "./measure.ts";

/** Podman on the same root filesystem, with all its state in `folder`, and with no network, which flatters it. */
export async function openPodman(folder: string, baseImage: string) {
  const places = ["root", "runroot", "tmpdir"].map((name) => `--${name}=${join(folder, `podman-${name}`)}`);
  const engine = [
    "unshare",
    "--mount",
    "podman",
    ...places,
    "--runtime=runc",
    "--cgroup-manager=cgroupfs",
    "--events-backend=none",
  ];
  const podman = (...args: string[]) => runProgram([...engine, ...args]);
  const run = [
    "run",
    "--network=none",
    "--cgroups=no-conmon",
    "--cgroup-parent=rouse-bench",
    "--ulimit=nofile=1024:1024",
    "--ulimit=nproc=1024:1024",
    "--env=PATH=/usr/bin",
  ];
  const archive = join(folder, "base.tar");
  await runProgram(
    asOwner(["tar", "--create", "--owner=0", "--group=0", "--file", archive, "--directory", baseImage, "."]),
  );
  await podman("import", "--quiet", archive, "base");

  return {
    /** Runs `script` in a container, and times the commit of what it wrote. */
    async timeCommit(script: string): Promise<number> {
      await podman(...run, "--name=built", "base", "bash", "-c", script);
      const elapsed = await time(() => podman("commit", "--quiet", "built", "snapshot"));
      await podman("rm", "built");
      return elapsed;
    },

    /** Until the first output of a container on the last commit. */
    async timeRun(): Promise<number> {
      const began = performance.now();
      const container = startProgram([...engine, ...run, "--rm", "snapshot", "echo", "up"]);
      const [elapsed] = await Promise.all([
        once(container.stdout, "data").then(() => performance.now() - began),
        succeeded(container),
      ]);
      return elapsed;
    },
  };
}
