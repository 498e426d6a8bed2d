import { desc, sql } from "drizzle-orm";
import { type Project, projects } from "../projects/tables.ts";
import type { Queryable } from "../store/database.ts";

/** The names under which projects have repositories on the code host. */
export const hostedRepositories = sql`(select listed->>'name' as name, ${projects.id} as project_id
  from ${projects}, jsonb_array_elements(${projects.repositories}) as listed where listed->>'url' is null)`;

export function spelledIn(project: Project, name: string): string | undefined {
  return project.repositories.find((known) => !known.url && known.name.toLowerCase() === name.toLowerCase())?.name;
}

/** The projects that have a repository of the code host: the default one first, then the oldest. */
export function findProjectsWith(db: Queryable, name: string): Promise<Project[]> {
  const having = sql`(select project_id from ${hostedRepositories} as hosted where lower(name) = ${name.toLowerCase()})`;
  return db
    .select()
    .from(projects)
    .where(sql`${projects.id} in ${having}`)
    .orderBy(desc(projects.isDefault), projects.createdAt);
}
