import { eq, inArray } from "drizzle-orm";
import { type BuildEnding, type BuildRun, buildJob } from "../environments/build-job.ts";
import { LIMITS } from "../environments/sizes.ts";
import { describeError } from "../errors.ts";
import { getProject, lockProject } from "../projects/find-project.ts";
import { storableText } from "../secrets/storable.ts";
import type { Transaction } from "../store/database.ts";
import { loadSharedVariables } from "../variables/thread-variables.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import { findCurrentSnapshots } from "./choose-snapshot.ts";
import { freezeInput } from "./freeze-input.ts";
import { SNAPSHOT_BUILDS_QUEUE } from "./queue-builds.ts";
import { type BuildTimings, type SnapshotBuild, snapshotBuilds } from "./tables.ts";

/** Takes the place of the snapshot in its tier, unless a build that was asked for later has already done so. */
async function activate(tx: Transaction, build: SnapshotBuild, layer: string): Promise<void> {
  await lockProject(tx, build.projectId);
  const current = await findCurrentSnapshots(tx, build.projectId);
  const rivals = current.filter(({ size }) => LIMITS[size].diskBytes === LIMITS[build.size].diskBytes);
  if (rivals.some(({ position }) => position > build.position)) return;
  await tx
    .update(snapshotBuilds)
    .set({ layer: null })
    .where(
      inArray(
        snapshotBuilds.id,
        rivals.map(({ id }) => id),
      ),
    );
  await tx.update(snapshotBuilds).set({ layer }).where(eq(snapshotBuilds.id, build.id));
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
