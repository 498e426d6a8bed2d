import { eq, sql } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Project, Repository } from "../projects/tables.ts";
import type { Database, Queryable } from "../store/database.ts";
import { findProjectsWith, spelledIn } from "./find-projects.ts";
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
  const known: KnownRepository[] = [];
  for (const candidate of [...(isNamesake ? [] : [name]), ...formers.map(({ formerName }) => formerName)]) {
    const having = await findProjectsWith(db, candidate);
    const spelled = having[0] && spelledIn(having[0], candidate);
    if (spelled) known.push({ name: spelled, projects: having });
  }
  // A project may have taken the new name before the hub heard of the rename.
  const since = (one: KnownRepository) => Math.min(...one.projects.map(({ createdAt }) => createdAt.getTime()));
  return known.sort((one, other) => since(one) - since(other))[0];
}

/**
 * Pull requests, conversations and watches are keyed by a repository's name, and a second name would cut them off.
 */
export async function requireKeptNames(db: Queryable, repositories: Repository[]): Promise<void> {
  for (const { name } of repositories.filter(({ url }) => !url)) {
    const kept = (await findKnownRepository(db, await currentName(db, name)))?.name ?? name;
    if (kept.toLowerCase() !== name.toLowerCase())
      throw new Refusal(
        "CONFLICT",
        `${name} and ${kept} are one repository, which was renamed. Use ${kept}, under which its pull requests are followed.`,
      );
  }
}
