import { desc, eq, getTableColumns } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { inChange } from "../store/change.ts";
import type { Queryable } from "../store/database.ts";
import type { MountedImage } from "./mounted-image.ts";
import { requeueBuild } from "./queue-build.ts";
import { type ImageBuild, imageBuilds } from "./tables.ts";

export const IMAGE_QUEUE_REASON = "workspace_image";

const { log: _log, resolved: _resolved, ...lightColumns } = getTableColumns(imageBuilds);
export type BuildOutline = Omit<ImageBuild, "log" | "resolved">;

export interface ImageState {
  current?: BuildOutline;
  latest?: BuildOutline;
  /** Null: the base image alone. */
  image: MountedImage | null;
}

/** Of a project's builds, newest first: the one that machines get, and the last to be asked for. */
export function chooseBuilds<Build extends BuildOutline>(builds: Build[]): { current?: Build; latest?: Build } {
  return { current: builds.find(({ status }) => status === "ready"), latest: builds[0] };
}

/** A project has few rows, since those before its current image are deleted. */
export async function findImageState(db: Queryable, projectId: string): Promise<ImageState> {
  const builds = await db
    .select(lightColumns)
    .from(imageBuilds)
    .where(eq(imageBuilds.projectId, projectId))
    .orderBy(desc(imageBuilds.position));
  const { current, latest } = chooseBuilds(builds);
  if (!current?.layer) return { current, latest, image: null };
  const { id, layer, summary, services, variables } = current;
  return { current, latest, image: { id, layer, summary, services, variables } };
}

/** For a turn. An image whose files have gone, as after a restore from a backup, is built again. */
export async function findUsableImage(hub: Hub, projectId: string): Promise<ImageState> {
  const state = await findImageState(hub.db, projectId);
  const { image } = state;
  if (!image || (await hub.machines.hasLayer(image.layer))) return state;
  await inChange(hub, (change) => requeueBuild(change, image.id, "ready"));
  throw new Refusal(
    "CONFLICT",
    "The project's workspace image was missing and is being built again. Write again, and the turn will wait for it.",
  );
}
