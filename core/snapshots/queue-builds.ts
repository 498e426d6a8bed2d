import { and, desc, eq, isNull, lt } from "drizzle-orm";
import type { MachineSize } from "../environments/sizes.ts";
import type { Hub } from "../hub.ts";
import { lockProject } from "../projects/find-project.ts";
import { inChange } from "../store/change.ts";
import { only } from "../store/database.ts";
import { snapshotBuilds } from "./tables.ts";

export const SNAPSHOT_BUILDS_QUEUE = "snapshot-builds";
const KEPT_BUILDS = 30;

/** Gives the ids of the builds, in the order of `sizes`. A request that is already waiting is not made twice. */
export function queueBuilds(hub: Hub, projectId: string, sizes: MachineSize[], isTest: boolean): Promise<string[]> {
  return inChange(hub, async ({ tx, afterCommit }) => {
    await lockProject(tx, projectId);
    const ofProject = eq(snapshotBuilds.projectId, projectId);
    const { id, position, size, status, layer, availableAt } = snapshotBuilds;
    const earlier = await tx
      .select({ id, position, size, status, isTest: snapshotBuilds.isTest })
      .from(snapshotBuilds)
      .where(ofProject)
      .orderBy(desc(position));
    const oldestKept = earlier[KEPT_BUILDS]?.position ?? 0;
    await tx.delete(snapshotBuilds).where(and(ofProject, lt(position, oldestKept), isNull(layer), isNull(availableAt)));

    const ids: string[] = [];
    const now = hub.clock.now();
    // The project's own size comes last, so that it is the latest build.
    for (const size of sizes.toReversed()) {
      const waiting = earlier.find(
        (build) => build.status === "queued" && build.size === size && build.isTest === isTest,
      );
      const values = { projectId, size, isTest, availableAt: now, createdAt: now };
      const build = waiting ?? only(await tx.insert(snapshotBuilds).values(values).returning({ id }));
      afterCommit(() => hub.doorbell.ring(SNAPSHOT_BUILDS_QUEUE, build.id));
      ids.unshift(build.id);
    }
    return ids;
  });
}
