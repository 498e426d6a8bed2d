import { and, eq, getTableColumns, inArray, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import { only, type Queryable, type Transaction } from "../store/database.ts";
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

/** For the hub's own work, which needs nobody's leave. */
export async function getProject(db: Queryable, id: string): Promise<Project> {
  return only(await db.select().from(projects).where(eq(projects.id, id)));
}

/** Puts changes to a project's setup, builds and caches in one order. */
export async function lockProject(tx: Transaction, id: string): Promise<Project> {
  return only(await tx.select().from(projects).where(eq(projects.id, id)).for("no key update"));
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
