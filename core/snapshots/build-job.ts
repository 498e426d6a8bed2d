import { setTimeout as delay } from "node:timers/promises";
import { eq, inArray } from "drizzle-orm";
import { SECOND_MS } from "../clock.ts";
import { type BuildEnding, type BuildRun, buildJob } from "../environments/build-job.ts";
import { LIMITS, type MachineSize, sizesToBuild } from "../environments/sizes.ts";
import { findSetup } from "../environments/versions.ts";
import { describeError } from "../errors.ts";
import { findImageState } from "../images/image-state.ts";
import { getProject, lockProject } from "../projects/find-project.ts";
import { storableText } from "../secrets/storable.ts";
import type { Transaction } from "../store/database.ts";
import { loadSharedVariables } from "../variables/thread-variables.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import { findCurrentSnapshots } from "./choose-snapshot.ts";
import { findSnapshotSettings } from "./configure-snapshots.ts";
import { freezeInput } from "./freeze-input.ts";
import { SNAPSHOT_BUILDS_QUEUE } from "./queue-builds.ts";
import { type BuildTimings, type SnapshotBuild, snapshotBuilds } from "./tables.ts";

/** Takes the place of the snapshot in its tier, and retires those of tiers that are no longer built. */
async function activate(tx: Transaction, build: SnapshotBuild, layer: string): Promise<void> {
  const project = await lockProject(tx, build.projectId);
  const [current, { setup }, { smallerSizes }] = await Promise.all([
    findCurrentSnapshots(tx, project.id),
    findSetup(tx, project.id),
    findSnapshotSettings(tx, project),
  ]);
  const tierOf = (size: MachineSize) => LIMITS[size].diskBytes;
  const tiers = sizesToBuild(setup.machineSize, smallerSizes).map(tierOf);
  const replaced = current.filter(({ size }) => tierOf(size) === tierOf(build.size) || !tiers.includes(tierOf(size)));
  if (replaced.some(({ position }) => position > build.position)) return;
  const ids = replaced.map(({ id }) => id);
  await tx.update(snapshotBuilds).set({ layer: null }).where(inArray(snapshotBuilds.id, ids));
  await tx.update(snapshotBuilds).set({ layer }).where(eq(snapshotBuilds.id, build.id));
}

/** The scripts may need what is being installed, and a snapshot of the image before would be stale at once. */
async function awaitImage({ hub, log, handedOver }: BuildRun, projectId: string): Promise<void> {
  const isBuilding = async () => Boolean((await findImageState(hub.db, projectId)).latest?.availableAt);
  if (!(await isBuilding())) return;
  log("== Waiting for the workspace image\n");
  while (await isBuilding()) await delay(SECOND_MS / 2, undefined, { signal: handedOver });
}

async function work(run: BuildRun, build: SnapshotBuild): Promise<BuildEnding> {
  const { hub } = run;
  const isThis = eq(snapshotBuilds.id, build.id);
  const timings: BuildTimings = {};
  let masker = hub.masker;
  let layer: string | undefined;
  const record: BuildEnding["record"] = async ({ tx }) => {
    await tx.update(snapshotBuilds).set({ timings }).where(isThis);
    if (layer) await activate(tx, build, layer);
  };
  try {
    await awaitImage(run, build.projectId);
    const project = await getProject(hub.db, build.projectId);
    const [frozen, variables] = await Promise.all([freezeInput(hub, project), loadSharedVariables(hub, project.id)]);
    masker = masker.including(variables.secrets);
    await hub.db.update(snapshotBuilds).set({ input: frozen.input }).where(isThis);
    layer = await buildSnapshot(
      run,
      { ...frozen, project, variables, masker, size: build.size, isTest: build.isTest },
      timings,
    );
    return { record };
  } catch (error) {
    return { record, error: storableText(masker, describeError(error)) };
  }
}

export const snapshotBuildJob = buildJob(SNAPSHOT_BUILDS_QUEUE, snapshotBuilds, work);
