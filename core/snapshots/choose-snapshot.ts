import { and, desc, eq, isNotNull } from "drizzle-orm";
import { canRestore, type MachineSize } from "../environments/sizes.ts";
import type { Hub } from "../hub.ts";
import type { Project } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { checkSnapshotSoon } from "./schedule.ts";
import { snapshotBuilds, snapshotSettings } from "./tables.ts";

export type SnapshotChoice = { layer: string; reason?: undefined } | { layer?: undefined; reason: string };

/** A project's current snapshots, newest first: one to a tier. */
export function findCurrentSnapshots(db: Queryable, projectId: string) {
  const { id, position, size, layer, input, finishedAt } = snapshotBuilds;
  return db
    .select({ id, position, size, layer, input, finishedAt, enabled: snapshotSettings.enabled })
    .from(snapshotBuilds)
    .innerJoin(snapshotSettings, eq(snapshotSettings.projectId, snapshotBuilds.projectId))
    .where(and(eq(snapshotBuilds.projectId, projectId), isNotNull(layer)))
    .orderBy(desc(snapshotBuilds.position));
}

/** No machine gets this snapshot again, and the next check builds another. */
export async function discardSnapshot(hub: Hub, projectId: string, layer: string): Promise<void> {
  await hub.db.update(snapshotBuilds).set({ layer: null }).where(eq(snapshotBuilds.layer, layer));
  await checkSnapshotSoon(hub, hub.db, [projectId]);
}

/** The snapshot that a new machine starts from, or why it does the full setup. */
export async function chooseSnapshot(
  hub: Hub,
  project: Project,
  size: MachineSize,
  packages: string | null,
): Promise<SnapshotChoice> {
  const current = await findCurrentSnapshots(hub.db, project.id);
  const { layer, input, enabled } = current.find((snapshot) => canRestore(snapshot.size, size)) ?? {};
  if (!layer || !input)
    return { reason: current.length > 0 ? `No snapshot was built for a ${size} machine` : "There is no snapshot" };
  const hasOtherBase = input.baseImage !== hub.machines.baseImage;
  // A base image changes on a host's disk, by a refresh or an upgrade, and nothing announces that.
  if (hasOtherBase) await checkSnapshotSoon(hub, hub.db, [project.id]);
  const repositories = input.repositories.map(({ name }) => name);
  const hasLeft = (name: string) => !project.repositories.some((repository) => repository.name === name);
  const table: [applies: boolean, reason: string][] = [
    [!enabled, "Snapshots are switched off"],
    [hasOtherBase || input.packages !== packages, "The snapshot was made on another image"],
    [repositories.some(hasLeft), "The snapshot holds a repository that has left the project"],
  ];
  const reason = table.find(([applies]) => applies)?.[1];
  if (reason) return { reason };
  if (await hub.machines.hasLayer(layer)) return { layer };
  await discardSnapshot(hub, project.id, layer);
  return { reason: "The snapshot is damaged" };
}
