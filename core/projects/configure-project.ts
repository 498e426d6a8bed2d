import { and, eq, inArray, ne } from "drizzle-orm";
import { users } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import { requireKeptNames } from "../pull-requests/renames.ts";
import { only, type Transaction } from "../store/database.ts";
import { deleteCopiesExcept } from "../tool-caches/copies.ts";
import { toCachePaths } from "../tool-caches/paths.ts";
import { type Project, projectRoutes, projects } from "./tables.ts";

export interface ProjectChanges
  extends Partial<Pick<Project, "name" | "repositories" | "members" | "isDefault" | "toolCachePaths">> {
  /** By platform, the places whose work goes to this project. */
  routes: Record<string, string[] | undefined>;
}

async function replaceRoutes(tx: Transaction, projectId: string, platform: string, places: string[]): Promise<void> {
  await tx
    .delete(projectRoutes)
    .where(and(eq(projectRoutes.projectId, projectId), eq(projectRoutes.platform, platform)));
  for (const place of new Set(places)) {
    const added = await tx
      .insert(projectRoutes)
      .values({ platform, place, projectId })
      .onConflictDoNothing()
      .returning();
    if (added.length === 0)
      throw new Refusal("CONFLICT", `${place} belongs to another project. Take it off that one first.`);
  }
}

async function requireUsers(tx: Transaction, ids: string[]): Promise<void> {
  const known = await tx.select({ id: users.id }).from(users).where(inArray(users.id, ids));
  const unknown = ids.find((id) => !known.some((user) => user.id === id));
  if (unknown) throw new Refusal("NOT_FOUND", `There is no user ${unknown}. users.list shows their ids.`);
}

export async function configureProject(
  tx: Transaction,
  id: string,
  { routes, ...changes }: ProjectChanges,
): Promise<Project> {
  if (changes.repositories) await requireKeptNames(tx, changes.repositories);
  if (changes.members) await requireUsers(tx, changes.members);
  if (changes.isDefault)
    await tx
      .update(projects)
      .set({ isDefault: false })
      .where(and(eq(projects.isDefault, true), ne(projects.id, id)));
  for (const [platform, places] of Object.entries(routes)) {
    if (places) await replaceRoutes(tx, id, platform, places);
  }
  const toolCachePaths = changes.toolCachePaths && toCachePaths(changes.toolCachePaths);
  const project = only(
    await tx
      .update(projects)
      .set({ ...changes, toolCachePaths, id })
      .where(eq(projects.id, id))
      .returning(),
  );
  if (toolCachePaths) await deleteCopiesExcept(tx, id, toolCachePaths);
  return project;
}
