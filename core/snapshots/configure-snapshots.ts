import { eq } from "drizzle-orm";
import { fromNow, HOUR_MS } from "../clock.ts";
import { GB, LIMITS, type MachineSize, sizesToBuild } from "../environments/sizes.ts";
import { findSetup } from "../environments/versions.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { lockProject } from "../projects/find-project.ts";
import { pickRepository } from "../projects/repositories.ts";
import type { Project, Repository } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { type SnapshotSettings, snapshotSettings } from "./tables.ts";

/** The rest of a disk is for working trees, dependencies and the work itself. */
const HISTORY_SHARE = 0.25;

type Choices = Pick<SnapshotSettings, "enabled" | "repositories" | "smallerSizes">;

/** Until someone chooses, snapshots are off and would hold every repository. */
export async function findSnapshotSettings(db: Queryable, project: Project): Promise<Choices> {
  const [found] = await db.select().from(snapshotSettings).where(eq(snapshotSettings.projectId, project.id));
  const names = project.repositories.map(({ name }) => name);
  const { enabled = false, repositories = names, smallerSizes = false } = found ?? {};
  return { enabled, smallerSizes, repositories: names.filter((name) => repositories.includes(name)) };
}

export function selectedRepositories(project: Project, { repositories }: Choices): Repository[] {
  return project.repositories.filter(({ name }) => repositories.includes(name));
}

/** A plain git remote does not say how large it is, and counts as nothing. */
async function requireWithinBudget(hub: Hub, repositories: Repository[], sizes: MachineSize[]): Promise<void> {
  const measured = await Promise.all(
    repositories.map(async ({ name, url }) => ({
      name,
      bytes: url ? 0 : ((await hub.codeHost?.repositoryBytes(name)) ?? 0),
    })),
  );
  const total = measured.reduce((sum, { bytes }) => sum + bytes, 0);
  const disk = Math.min(...sizes.map((size) => LIMITS[size].diskBytes));
  if (total <= disk * HISTORY_SHARE) return;
  const inGb = (bytes: number) => `${(bytes / GB).toFixed(1)} GB`;
  const figures = measured.map(({ name, bytes }) => `${name} ${inGb(bytes)}`).join(", ");
  throw new Refusal(
    "BAD_REQUEST",
    `These repositories take ${inGb(total)}, over the budget of ${inGb(disk * HISTORY_SHARE)} for a ${disk / GB} GB disk: ${figures}. Select fewer, or a size with a larger disk.`,
  );
}

/** Starts no build. What is left out stays as it is. `check` may refuse, given the settings as they are under the lock. */
export async function configureSnapshots(
  hub: Hub,
  project: Project,
  given: Partial<Choices> & { enabled: boolean },
  check: (current: Choices) => void,
): Promise<void> {
  const [before, { setup }] = await Promise.all([findSnapshotSettings(hub.db, project), findSetup(hub.db, project.id)]);
  const onTopOf = (stored: Choices): Choices => ({
    enabled: given.enabled,
    smallerSizes: given.smallerSizes ?? stored.smallerSizes,
    repositories: given.repositories?.map((name) => pickRepository(project, name).name) ?? stored.repositories,
  });
  const planned = onTopOf(before);
  if (given.enabled || given.repositories)
    await requireWithinBudget(
      hub,
      selectedRepositories(project, planned),
      sizesToBuild(setup.machineSize, planned.smallerSizes),
    );
  const checkAt = fromNow(hub.clock, HOUR_MS);
  await hub.db.transaction(async (tx) => {
    const current = await findSnapshotSettings(tx, await lockProject(tx, project.id));
    check(current);
    const choices = onTopOf(current);
    await tx
      .insert(snapshotSettings)
      .values({ projectId: project.id, ...choices, checkAt })
      .onConflictDoUpdate({
        target: snapshotSettings.projectId,
        set: current.enabled ? choices : { ...choices, checkAt },
      });
  });
}
