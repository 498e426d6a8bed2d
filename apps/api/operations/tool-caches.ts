import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { configureProject } from "../../../core/projects/configure-project.ts";
import { lockProject, requireProject } from "../../../core/projects/find-project.ts";
import { deleteCopiesExcept } from "../../../core/tool-caches/copies.ts";
import { MAX_CACHE_PATHS, toCachePaths } from "../../../core/tool-caches/paths.ts";
import { done, operation, projectId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";

export const toolCachePaths = z
  .array(z.string().max(500))
  .max(MAX_CACHE_PATHS)
  .describe("Directories under home that carry over between threads");
const list = z.object({ paths: z.array(z.string()) });

export const toolCacheOperations = {
  "toolCaches.configure": operation(
    "member",
    "Replace a project's list of tool caches; a path taken off loses its copy",
  )
    .input(z.strictObject({ projectId, paths: toolCachePaths, base: baseOf(list) }))
    .output(list)
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, input.projectId);
      const changed = await hub.db.transaction(async (tx) => {
        const { toolCachePaths: paths } = await lockProject(tx, id);
        requireUnchanged("The list of tool caches", input.base, { paths }, input);
        return configureProject(tx, id, { toolCachePaths: input.paths, routes: {} });
      });
      return { paths: changed.toolCachePaths };
    }),

  "toolCaches.clear": operation("member", "Delete the saved copy of one tool cache, or of all")
    .input(z.strictObject({ projectId, path: z.string().max(500).optional() }))
    .output(done)
    .handler(async ({ input: { projectId, path }, context: { hub, user } }) => {
      const { id, toolCachePaths } = await requireProject(hub.db, user, projectId);
      const [cleared] = path === undefined ? [] : toCachePaths([path]);
      if (cleared && !toolCachePaths.includes(cleared))
        throw new Refusal("NOT_FOUND", `${path} is not a tool cache of this project.`);
      await deleteCopiesExcept(hub.db, id, cleared ? toolCachePaths.filter((other) => other !== cleared) : []);
      return {};
    }),
};
