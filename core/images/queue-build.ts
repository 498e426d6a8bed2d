import { and, eq } from "drizzle-orm";
import type { BuildStatus } from "../environments/build-columns.ts";
import type { Change } from "../store/change.ts";
import { only } from "../store/database.ts";
import { layerKey } from "./image-rules.ts";
import { specName } from "./package-names.ts";
import { type ImageBuild, imageBuilds } from "./tables.ts";

export const IMAGE_BUILDS_QUEUE = "image-builds";

export type ImageRecipe = Pick<ImageBuild, "packages" | "services" | "specs" | "resolved">;

export async function queueBuild(
  { hub, tx, afterCommit }: Change,
  projectId: string,
  recipe: ImageRecipe,
  reason?: string,
): Promise<string> {
  const { packages, services, specs, resolved } = recipe;
  const asked = new Set(specs.map(specName));
  const summary = resolved
    .filter(({ name }) => asked.has(name))
    .map(({ name, version }) => `${name} ${version}`)
    .sort();
  const now = hub.clock.now();
  const values = {
    projectId,
    packages,
    services,
    specs,
    resolved,
    summary,
    key: layerKey(recipe),
    reason,
    availableAt: now,
    createdAt: now,
  };
  const { id } = only(await tx.insert(imageBuilds).values(values).returning({ id: imageBuilds.id }));
  afterCommit(() => hub.doorbell.ring(IMAGE_BUILDS_QUEUE, id));
  return id;
}

export async function requeueBuild({ hub, tx, afterCommit }: Change, id: string, from: BuildStatus): Promise<void> {
  await tx
    .update(imageBuilds)
    .set({ status: "queued", layer: null, availableAt: hub.clock.now() })
    .where(and(eq(imageBuilds.id, id), eq(imageBuilds.status, from)));
  afterCommit(() => hub.doorbell.ring(IMAGE_BUILDS_QUEUE, id));
}
