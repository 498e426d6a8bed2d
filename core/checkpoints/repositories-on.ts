import { and, eq, type SQL } from "drizzle-orm";
import { projects, type Repository } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";
import { threads } from "../threads/tables.ts";

/** The repositories of a machine's project. None unless it has a thread, and one that is `matching`. */
export async function findRepositoriesOn(db: Queryable, machineId: string, matching?: SQL): Promise<Repository[]> {
  const [project] = await db
    .select({ repositories: projects.repositories })
    .from(threads)
    .innerJoin(projects, eq(projects.id, threads.projectId))
    .where(and(eq(threads.machineId, machineId), matching))
    .limit(1);
  return project?.repositories ?? [];
}
