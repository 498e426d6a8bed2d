import { call } from "../apps/cli/hub-client.ts";
import { cacheDirectory } from "../bin/places.mjs";
import { findProgram } from "../bin/programs.mjs";
import { baseImagePath } from "../core/machines/local/base-image.ts";
import { isRootless } from "../core/machines/local/identity.ts";
import { runProgram } from "../core/run-program.ts";
import { findCurrentSnapshots } from "../core/snapshots/choose-snapshot.ts";
import { makeFilesScript, openEnvironmentStage } from "./environment-stage.ts";
import { type Report, sample } from "./measure.ts";
import { openPodman, timeDockerCommits } from "./snapshot-peer.ts";

const FILE_BYTES = 4096;

export async function run(report: Report): Promise<void> {
  await using stage = await openEnvironmentStage();
  const { hub, address } = stage;
  const hasPeer = findProgram("podman") && !isRootless;
  if (!hasPeer) console.error("  Podman is left out: it must be installed, and needs root.");
  const podman = hasPeer ? await openPodman(stage.folder, baseImagePath(cacheDirectory(process.env))) : undefined;
  const [slow, fast] = [report.size(3, 1), report.size(15, 3)];

  for (const count of report.size([1000, 50_000, 100_000], [1000])) {
    const files = `${count.toLocaleString("en")} files`;
    const script = makeFilesScript("/var/tmp/files", count, FILE_BYTES);
    const { id: projectId } = await stage.createProject(script);
    await call(address, "variables.set", { projectId, name: "TOKEN", value: "a-value-to-search-for" });
    const fullSetup = await sample(slow, () => stage.timeThread(projectId), 0);

    await call(address, "snapshots.configure", { projectId, enabled: true });
    const scans: number[] = [];
    const build = async () => {
      await call(address, "snapshots.build", { projectId });
      await stage.awaitBuild("snapshots.inspect", projectId);
      const { current } = await call(address, "snapshots.inspect", { projectId });
      scans.push(current?.timings.scanMs ?? Number.NaN);
      return current?.timings.captureMs ?? Number.NaN;
    };
    const captures = await sample(slow, build, 0);
    const commits = await timeDockerCommits(script, slow).catch((error) =>
      console.error(`  Docker is left out: ${error.message}`),
    );
    report.add({
      name: `Capture a snapshot of ${files}`,
      samples: captures,
      unit: "ms",
      target: { atMost: 1000, timesPeer: commits && count >= 50_000 ? 10 : undefined },
      peer: commits ? { name: "docker commit", samples: commits } : undefined,
    });
    await podman?.commit(script);
    report.add({ name: `Search ${files} for secrets`, samples: scans, unit: "ms" });

    const [current] = await findCurrentSnapshots(hub.db, projectId);
    const exists = "[[ -e /var/tmp/files/1/999 ]]";
    // The commits leave much to be written out, and the two take turns so that both meet the same noise.
    await runProgram(["sync", "--file-system", stage.folder]);
    const runs: number[] = [];
    const restore = async () => {
      if (podman) runs.push(await podman.timeRun());
      return stage.timeMachine({ snapshot: current?.layer ?? undefined }, exists);
    };
    report.add({
      name: `Restore ${files}, to the first command's output`,
      samples: await sample(2 * fast, restore),
      unit: "ms",
      target: { atMost: 100, timesPeer: podman && 2 },
      peer: podman && { name: "podman run", samples: runs.slice(1) },
    });
    report.add({
      name: `Dispatch to the model holding the first output, from a snapshot of ${files}`,
      samples: await sample(fast, () => stage.timeThread(projectId, exists)),
      unit: "ms",
      target: { atMost: 250 },
      peer: { name: "full setup", samples: fullSetup },
    });
  }
}
