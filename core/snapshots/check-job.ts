import { isDeepStrictEqual } from "node:util";
import { and, desc, eq, lte, not, type SQL, sql } from "drizzle-orm";
import { fromNow, HOUR_MS, SECOND_MS } from "../clock.ts";
import { type MachineSize, sizesToBuild } from "../environments/sizes.ts";
import { findSetup } from "../environments/versions.ts";
import type { Hub } from "../hub.ts";
import { getProject } from "../projects/find-project.ts";
import type { Job } from "../store/jobs.ts";
import { seldomRows } from "../store/seldom.ts";
import { findCurrentSnapshots } from "./choose-snapshot.ts";
import { findSnapshotSettings } from "./configure-snapshots.ts";
import { freezeInput } from "./freeze-input.ts";
import { queueBuilds } from "./queue-builds.ts";
import { checkSnapshotSoon } from "./schedule.ts";
import { type SnapshotInput, snapshotBuilds, snapshotSettings } from "./tables.ts";

const isDue = (hub: Hub): SQL | undefined =>
  and(snapshotSettings.enabled, lte(snapshotSettings.checkAt, hub.clock.now()));

async function needsBuild(
  hub: Hub,
  projectId: string,
  size: MachineSize,
  input: SnapshotInput | null,
): Promise<boolean> {
  const current = (await findCurrentSnapshots(hub.db, projectId)).find((snapshot) => snapshot.size === size);
  if (current?.layer && isDeepStrictEqual(current.input, input) && (await hub.machines.hasLayer(current.layer)))
    return false;

  const [latest] = await hub.db
    .select()
    .from(snapshotBuilds)
    .where(and(eq(snapshotBuilds.projectId, projectId), eq(snapshotBuilds.size, size), not(snapshotBuilds.isTest)))
    .orderBy(desc(snapshotBuilds.position))
    .limit(1);
  if (latest?.status === "building") {
    await checkSnapshotSoon(hub, hub.db, [projectId]);
    return false;
  }
  // What has failed is tried once an hour, however often other branches are pushed to.
  const retryAt = new Date((latest?.createdAt.getTime() ?? 0) + HOUR_MS);
  if (latest?.status !== "failed" || !isDeepStrictEqual(latest.input, input) || retryAt <= hub.clock.now()) return true;
  const checkAt = sql`least(${snapshotSettings.checkAt}, ${retryAt.toISOString()})`;
  await hub.db.update(snapshotSettings).set({ checkAt }).where(eq(snapshotSettings.projectId, projectId));
  return false;
}

async function check(hub: Hub, projectId: string): Promise<void> {
  const claimed = await hub.db
    .update(snapshotSettings)
    .set({ checkAt: fromNow(hub.clock, HOUR_MS) })
    .where(and(eq(snapshotSettings.projectId, projectId), isDue(hub)));
  if (claimed.count === 0) return;
  const project = await getProject(hub.db, projectId);
  const [{ setup }, settings, frozen] = await Promise.all([
    findSetup(hub.db, projectId),
    findSnapshotSettings(hub.db, project),
    // A remote that cannot be reached is left to a build, whose failure people can see.
    freezeInput(hub, project).catch(() => undefined),
  ]);
  const input = frozen?.input ?? null;
  const sizes: MachineSize[] = [];
  for (const size of sizesToBuild(setup.machineSize, settings.smallerSizes)) {
    if (await needsBuild(hub, projectId, size, input)) sizes.push(size);
  }
  if (sizes.length > 0) await queueBuilds(hub, projectId, sizes, false);
}

/** Builds a project's snapshots if what they are made from has moved. */
export const snapshotCheckJob: Job = {
  queue: "snapshot-checks",
  concurrency: 4,
  run: check,
  findDue: seldomRows(10 * SECOND_MS, snapshotSettings.projectId, isDue),
};
