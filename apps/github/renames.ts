import { eq, sql } from "drizzle-orm";
import type { Project } from "../../core/projects/tables.ts";
import { findProjectsWith, spelledIn } from "../../core/pull-requests/find-projects.ts";
import type { Database, Queryable } from "../../core/store/database.ts";
import { renames } from "./tables.ts";

/** A repository that some project has. */
export interface KnownRepository {
  /** As the first of those projects spells it. */
  name: string;
  projects: Project[];
}

const isNamed = (name: string) => sql`lower(${renames.name}) = ${name.toLowerCase()}`;

export async function recordRename(
  db: Database,
  former: string,
  name: string,
  repositoryId: number | undefined,
): Promise<void> {
  await db.transaction(async (tx) => {
    await tx.update(renames).set({ name }).where(isNamed(former));
    await tx.insert(renames).values({ formerName: former.toLowerCase(), name, repositoryId }).onConflictDoNothing();
  });
}

async function findRename(db: Queryable, name: string) {
  const [rename] = await db.select().from(renames).where(eq(renames.formerName, name.toLowerCase()));
  return rename;
}

/** What GitHub calls a project's repository now. */
export async function currentName(db: Queryable, name: string): Promise<string> {
  return (await findRename(db, name))?.name ?? name;
}

/** Finds the projects of a repository that GitHub names, under that name or a former one. */
export async function findKnownRepository(
  db: Queryable,
  name: string,
  id?: number,
): Promise<KnownRepository | undefined> {
  const [movedAway, formers] = await Promise.all([
    findRename(db, name),
    db.select().from(renames).where(isNamed(name)),
  ]);
  // Another repository may take a name that was given up, and must not inherit its threads.
  const isNamesake = movedAway?.repositoryId && id && movedAway.repositoryId !== id;
  for (const candidate of [...(isNamesake ? [] : [name]), ...formers.map(({ formerName }) => formerName)]) {
    const projects = await findProjectsWith(db, candidate);
    const spelled = projects[0] && spelledIn(projects[0], candidate);
    if (spelled) return { name: spelled, projects };
  }
  return undefined;
}
