import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { configureImage } from "../../../core/images/configure-image.ts";
import { searchPackages } from "../../../core/images/find-packages.ts";
import { judgeImage } from "../../../core/images/image-rules.ts";
import { chooseBuilds, findImageState } from "../../../core/images/image-state.ts";
import { packageInput, readServices, serviceInput } from "../../../core/images/read-services.ts";
import { type ImageBuild, imageBuilds } from "../../../core/images/tables.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { SERVICE_KINDS } from "../../../core/services/known-services.ts";
import type { Queryable } from "../../../core/store/database.ts";
import { operation, projectId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";
import { buildFields, endOf, logCharacters } from "./environment-builds.ts";

const image = z.object({
  ...buildFields,
  packages: z.array(z.string()),
  services: z.array(
    z.object({ name: z.string(), package: z.string().optional(), command: z.string().optional(), port: z.number() }),
  ),
  versions: z.record(z.string(), z.string()).describe("Of every package, dependencies included"),
  reason: z.string().nullable().describe("Why the hub began it, if no person did"),
});

const lists = image.pick({ packages: true, services: true });

const findLists = async (db: Queryable, projectId: string) =>
  lists.parse((await findImageState(db, projectId)).latest ?? { packages: [], services: [] });

const describe = (build: ImageBuild) => ({
  ...build,
  versions: Object.fromEntries(build.resolved.map(({ name, version }) => [name, version])),
});

export const imageOperations = {
  "images.configure": operation(
    "member",
    "Replace the packages and services of a project's workspace image, and build it",
  )
    .input(
      z.strictObject({
        organizationId: z.string().max(200).optional().describe("A hub has one organization, so this is ignored"),
        projectId,
        packages: z.array(packageInput).max(100).default([]),
        services: z.array(serviceInput).max(10).default([]),
        base: baseOf(lists),
      }),
    )
    .output(z.object({ buildId: z.string() }))
    .handler(async ({ input: { projectId, packages, services, base }, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, projectId);
      const wanted = lists.parse({ packages: [...new Set(packages)], services: readServices(services) });
      // Solving takes seconds, and even a caller who gives no base cannot have seen what is saved meanwhile.
      const read = base ?? (await findLists(hub.db, id));
      const buildId = await configureImage(hub, id, wanted.packages, services, async (tx) =>
        requireUnchanged("The image", read, await findLists(tx, id), wanted),
      );
      return { buildId };
    }),

  "images.inspect": operation("member", "Show a project's current workspace image, and its latest build with the log")
    .input(z.strictObject({ projectId, logCharacters }))
    .output(
      z.object({
        current: image.nullable(),
        latestBuild: image
          .extend({ fault: z.enum(["hub", "rejected"]).nullable(), retryAt: z.date().nullable(), log: z.string() })
          .nullable(),
        knownServices: z.array(z.string()),
      }),
    )
    .handler(async ({ input: { projectId, logCharacters }, context: { hub, user } }) => {
      const { id } = await requireProject(hub.db, user, projectId);
      const builds = await hub.db
        .select()
        .from(imageBuilds)
        .where(eq(imageBuilds.projectId, id))
        .orderBy(desc(imageBuilds.position));
      const { current, latest } = chooseBuilds(builds);
      const { retryAt = null } = judgeImage({ current, latest });
      return {
        current: current ? describe(current) : null,
        latestBuild: latest ? { ...describe(latest), retryAt, log: endOf(latest.log, logCharacters) } : null,
        knownServices: SERVICE_KINDS,
      };
    }),

  "packages.search": operation("member", "Find packages for a workspace image by part of their name")
    .input(z.strictObject({ query: packageInput.min(2), limit: z.int().min(1).max(100).default(20) }))
    .output(
      z.object({
        packages: z.array(z.object({ name: z.string(), versions: z.array(z.string()), license: z.string() })),
      }),
    )
    .handler(async ({ input: { query, limit }, context: { hub } }) => ({
      packages: await searchPackages(hub, query, limit),
    })),
};
