import { once } from "node:events";
import { join } from "node:path";
import { asOwner } from "../core/machines/local/identity.ts";
import { runProgram, startProgram, succeeded } from "../core/run-program.ts";

const WITH_ENGINE = join(import.meta.dirname, "../test/drivers/with-engine.sh");
const TIME_COMMITS = `set -e
for ((round = 0; round < $2; round++)); do
  /usr/bin/docker run --network=none --env=PATH=/usr/bin --name=built debian:bookworm-slim bash -c "$1"
  TIMEFORMAT="took %R"; { time /usr/bin/docker commit built snapshot; } 2>&1
  /usr/bin/docker rm built; /usr/bin/docker rmi snapshot
done`;

/** Milliseconds for Docker to commit what `script` writes, in a private engine such as the drivers' tests use. */
export async function timeDockerCommits(script: string, rounds: number): Promise<number[]> {
  const argv = ["bash", WITH_ENGINE, "docker", "bash", "-c", TIME_COMMITS, "bash", script, String(rounds)];
  const printed = await runProgram(argv, { env: process.env });
  return [...printed.matchAll(/^took ([\d.]+)$/gm)].map(([, seconds]) => 1000 * Number(seconds));
}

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
    /** Runs `script` in a container, and commits what it wrote. */
    async commit(script: string): Promise<void> {
      await podman(...run, "--name=built", "base", "bash", "-c", script);
      await podman("commit", "--quiet", "built", "snapshot");
      await podman("rm", "built");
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
