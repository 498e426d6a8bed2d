import { z } from "zod";
import { DEFAULT_TIMEOUT_SECONDS, machineSize, repositorySetup } from "../../../core/environments/setup.ts";
import { GB, LIMITS, MACHINE_SIZES } from "../../../core/environments/sizes.ts";
import { findSetup, readHistory, saveSetup, scriptsInUse } from "../../../core/environments/versions.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { operation, projectId } from "../operation.ts";

const version = z.int().min(0).max(1e9);
const baseVersion = version
  .optional()
  .describe("The version that you read. The save is refused if there is a newer one");
const repositories = z.record(z.string().max(201), repositorySetup);
const saved = z.object({ version });

const SIZES = MACHINE_SIZES.map((name) => {
  const { cpus, memoryBytes, diskBytes } = LIMITS[name];
  return { name, cpus, memoryGb: memoryBytes / GB, diskGb: diskBytes / GB };
});

export const setupOperations = {
  "environments.inspect": operation("member", "Show a project's setup: machine size, scripts and commands")
    .input(z.strictObject({ projectId }))
    .output(
      z.object({
        version,
        machineSize,
        repositories,
        toolCachePaths: z.array(z.string()),
        defaultTimeoutSeconds: z.record(z.string(), z.number()),
        sizes: z.array(z.object({ name: machineSize, cpus: z.number(), memoryGb: z.number(), diskGb: z.number() })),
      }),
    )
    .handler(async ({ input, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, input.projectId);
      const { version, setup } = await findSetup(hub.db, project.id);
      return {
        version,
        machineSize: setup.machineSize,
        repositories: Object.fromEntries(
          project.repositories.map(({ name }) => [name, setup.repositories[name] ?? {}]),
        ),
        toolCachePaths: project.toolCachePaths,
        defaultTimeoutSeconds: DEFAULT_TIMEOUT_SECONDS,
        sizes: SIZES,
      };
    }),

  "environments.save": operation("member", "Replace a project's whole setup, as a new version")
    .input(z.strictObject({ projectId, baseVersion, machineSize: machineSize.optional(), repositories }))
    .output(saved)
    .handler(async ({ input: { projectId, ...change }, context: { hub, user, thread } }) => {
      const project = await requireProject(hub.db, user, projectId);
      return { version: await saveSetup(hub, project, { ...change, authorId: user.id, threadCode: thread?.code }) };
    }),

  "environments.history": operation("member", "List a project's setup versions, newest first")
    .input(z.strictObject({ projectId, before: version.optional(), limit: z.int().min(1).max(100).default(20) }))
    .output(
      z.object({
        versions: z.array(
          z.object({
            version,
            author: z.object({ id: z.string(), name: z.string() }),
            threadCode: z.string().nullable().describe("Set if that thread's agent wrote it"),
            createdAt: z.date(),
            setup: z.object({ machineSize, repositories }),
            diff: z.string(),
          }),
        ),
      }),
    )
    .handler(async ({ input: { projectId, limit, before }, context: { hub, user } }) => ({
      versions: await readHistory(hub.db, (await requireProject(hub.db, user, projectId)).id, limit, before),
    })),

  "environments.restore": operation("member", "Save an earlier setup again, as a new version")
    .input(z.strictObject({ projectId, version, baseVersion }))
    .output(saved)
    .handler(async ({ input: { projectId, version, baseVersion }, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, projectId);
      const { setup, ...found } = await findSetup(hub.db, project.id, version + 1);
      if (found.version !== version)
        throw new Refusal("NOT_FOUND", `The setup of ${project.key} has no version ${version}.`);
      const change = { ...setup, repositories: scriptsInUse(project, setup), baseVersion, authorId: user.id };
      return { version: await saveSetup(hub, project, change) };
    }),
};
