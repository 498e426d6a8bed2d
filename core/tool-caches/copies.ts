import { and, eq, notInArray } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import type { StoredDirectory } from "../machines/driver.ts";
import type { Queryable } from "../store/database.ts";
import { inHome } from "./paths.ts";
import { toolCaches } from "./tables.ts";

/** The copies that a new machine starts with. One that is damaged is forgotten, so that the next save can land. */
export async function findCopies(hub: Hub, projectId: string): Promise<StoredDirectory[]> {
  const copies = await hub.db
    .select()
    .from(toolCaches)
    .where(eq(toolCaches.projectId, projectId))
    .orderBy(toolCaches.path);
  const whole = copies.map(async ({ layer, path }) => {
    if (await hub.machines.hasLayer(layer)) return [{ layer, path: inHome(path) }];
    await hub.db.delete(toolCaches).where(eq(toolCaches.layer, layer));
    return [];
  });
  return (await Promise.all(whole)).flat();
}

export async function deleteCopiesExcept(db: Queryable, projectId: string, keptPaths: string[]): Promise<void> {
  await db.delete(toolCaches).where(and(eq(toolCaches.projectId, projectId), notInArray(toolCaches.path, keptPaths)));
}
