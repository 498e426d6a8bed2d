import { eq } from "drizzle-orm";
import { fromNow, HOUR_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { pickRepository } from "../projects/repositories.ts";
import type { Project, Repository } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { type SnapshotSettings, snapshotSettings } from "./tables.ts";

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

/** Starts no build. What is left out stays as it is. */
export async function configureSnapshots(
  hub: Hub,
  project: Project,
  given: Partial<Choices> & { enabled: boolean },
): Promise<void> {
  const before = await findSnapshotSettings(hub.db, project);
  const choices = {
    enabled: given.enabled,
    smallerSizes: given.smallerSizes ?? before.smallerSizes,
    repositories: given.repositories?.map((name) => pickRepository(project, name).name) ?? before.repositories,
  };
  const checkAt = fromNow(hub.clock, HOUR_MS);
  await hub.db
    .insert(snapshotSettings)
    .values({ projectId: project.id, ...choices, checkAt })
    .onConflictDoUpdate({
      target: snapshotSettings.projectId,
      set: before.enabled ? choices : { ...choices, checkAt },
    });
}
