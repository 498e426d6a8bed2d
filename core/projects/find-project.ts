import { and, eq, getTableColumns, inArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import type { Queryable } from "../store/database.ts";
import { type Project, projectRoutes, projects } from "./tables.ts";

export const isUuid = (text: string): boolean => z.regexes.guid.test(text);

export function isOpenTo(project: Project, user: User): boolean {
  return user.role === "admin" || !project.members || project.members.includes(user.id);
}

/** `isOpenTo`, as a condition on the projects table. */
export function openTo(user: User): SQL | undefined {
  return user.role === "admin"
    ? undefined
    : sql`(${projects.members} is null or ${user.id} = any(${projects.members}))`;
}

export function listProjects(db: Queryable, user: User): Promise<Project[]> {
  return db.select().from(projects).where(openTo(user)).orderBy(projects.key);
}

export async function findProject(db: Queryable, user: User, idOrKey: string): Promise<Project | undefined> {
  const matches = isUuid(idOrKey) ? eq(projects.id, idOrKey) : eq(projects.key, idOrKey.toUpperCase());
  const [project] = await db
    .select()
    .from(projects)
    .where(and(matches, openTo(user)));
  return project;
}

/** A project that is closed to the user looks the same as one that does not exist. */
export async function requireProject(db: Queryable, user: User, idOrKey: string): Promise<Project> {
  const project = await findProject(db, user, idOrKey);
  if (project) return project;
  throw new Refusal(
    "NOT_FOUND",
    `There is no project ${idOrKey} that is open to you. projects.list shows those that are.`,
  );
}

/** The project of a place on a platform. A place may go by several names, such as an id and a key. */
export async function findRoutedProject(
  db: Queryable,
  platform: string,
  names: string[],
): Promise<Project | undefined> {
  const [project] = await db
    .select(getTableColumns(projects))
    .from(projectRoutes)
    .innerJoin(projects, eq(projects.id, projectRoutes.projectId))
    .where(and(eq(projectRoutes.platform, platform), inArray(projectRoutes.place, names)));
  return project;
}
