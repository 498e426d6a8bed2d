import { setTimeout as delay } from "node:timers/promises";
import { and, eq, gt, isNotNull, isNull, lt, or } from "drizzle-orm";
import { SECOND_MS } from "../clock.ts";
import { type BuildEnding, type BuildRun, buildJob } from "../environments/build-job.ts";
import { describeError } from "../errors.ts";
import { lockProject } from "../projects/find-project.ts";
import { storableText } from "../secrets/storable.ts";
import { checkSnapshotSoon } from "../snapshots/schedule.ts";
import type { Change } from "../store/change.ts";
import { releaseQueuedThreads } from "../threads/lease.ts";
import { BUILDER_VERSION } from "./image-rules.ts";
import { findImageState, IMAGE_QUEUE_REASON } from "./image-state.ts";
import { installPackages, ListRejected } from "./install-packages.ts";
import { IMAGE_BUILDS_QUEUE } from "./queue-build.ts";
import { type ImageBuild, imageBuilds } from "./tables.ts";

type Built = Pick<ImageBuild, "layer" | "variables">;

/** What another build of the same packages has made. One that began earlier and is still at it is waited for. */
async function findShared({ hub, handedOver }: BuildRun, build: ImageBuild): Promise<Built | undefined> {
  const { key, layer, variables, status, position, availableAt } = imageBuilds;
  for (;;) {
    const isUnderWay = and(eq(status, "building"), lt(position, build.position), gt(availableAt, hub.clock.now()));
    const twins = await hub.db
      .select({ layer, variables })
      .from(imageBuilds)
      .where(and(eq(key, build.key), or(isNotNull(layer), isUnderWay)));
    for (const twin of twins) if (twin.layer && (await hub.machines.hasLayer(twin.layer))) return twin;
    if (twins.every((twin) => twin.layer)) return undefined;
    await delay(SECOND_MS / 2, undefined, { signal: handedOver });
  }
}

async function recordEnding(change: Change, build: ImageBuild, outcome: Partial<ImageBuild>): Promise<void> {
  const { hub, tx } = change;
  const { projectId } = build;
  await lockProject(tx, projectId);
  await tx
    .update(imageBuilds)
    .set({ ...outcome, builderVersion: BUILDER_VERSION })
    .where(eq(imageBuilds.id, build.id));
  // A build that is under way holds its row while it waits for the project's, so it is left to clear up after itself.
  const { current, latest } = await findImageState(tx, projectId);
  const isSuperseded = or(
    lt(imageBuilds.position, current?.position ?? 0),
    and(eq(imageBuilds.status, "failed"), lt(imageBuilds.position, latest?.position ?? 0)),
  );
  await tx
    .delete(imageBuilds)
    .where(and(eq(imageBuilds.projectId, projectId), isSuperseded, isNull(imageBuilds.availableAt)));
  if (!current) return;
  await releaseQueuedThreads(change, projectId, IMAGE_QUEUE_REASON);
  await checkSnapshotSoon(hub, tx, [projectId]);
}

async function work(run: BuildRun, build: ImageBuild): Promise<BuildEnding> {
  const isEmpty = build.resolved.length === 0 && build.services.length === 0;
  try {
    const shared = isEmpty ? { layer: null, variables: {} } : await findShared(run, build);
    if (shared?.layer) run.log("These packages have been installed before, and that image is shared.\n");
    const built = shared ?? (await installPackages(run, build));
    return { record: (change) => recordEnding(change, build, { ...built, fault: null, failures: 0 }) };
  } catch (error) {
    const outcome = {
      fault: error instanceof ListRejected ? "rejected" : "hub",
      failures: build.failures + 1,
    } as const;
    return {
      error: storableText(run.hub.masker, describeError(error)),
      record: (change) => recordEnding(change, build, outcome),
    };
  }
}

export const imageBuildJob = buildJob(IMAGE_BUILDS_QUEUE, imageBuilds, work);
