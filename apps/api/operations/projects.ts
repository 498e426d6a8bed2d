import { inArray } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import type { Hub } from "../../../core/hub.ts";
import { requireOpenRemote } from "../../../core/outbound/open-remote.ts";
import { configureProject } from "../../../core/projects/configure-project.ts";
import { isUuid, listProjects, lockProject, requireProject } from "../../../core/projects/find-project.ts";
import { repositoryInput, toRepositories } from "../../../core/projects/repositories.ts";
import { type Project, projectRoutes, projects } from "../../../core/projects/tables.ts";
import { only, type Queryable, type Transaction } from "../../../core/store/database.ts";
import { toolCaches } from "../../../core/tool-caches/tables.ts";
import { operation, projectId } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";
import { toolCachePaths } from "./tool-caches.ts";

const name = z.string().trim().min(1).max(100);
const repositories = z.array(repositoryInput).max(50);
const slackChannel = z
  .string()
  .trim()
  .regex(/^[CGD][A-Z0-9_]+$/, "must be a channel's id, such as C0123ABCD, not its name");
const linearTeam = z
  .string()
  .trim()
  .regex(/^[\w-]{1,64}$/, "must be a team's key, such as ENG, or its id")
  .transform((team) => (isUuid(team) ? team.toLowerCase() : team.toUpperCase()));

const settings = {
  members: z.array(z.guid()).max(10_000).nullable().optional().describe("User ids; null opens the project to all"),
  slackChannels: z.array(slackChannel).max(1000).optional(),
  linearTeams: z.array(linearTeam).max(1000).optional().describe("Keys or ids"),
  toolCachePaths: toolCachePaths.optional(),
  isDefault: z.boolean().optional().describe("Takes the messages that name no project"),
};

const project = z.object({
  id: z.string(),
  key: z.string(),
  name: z.string(),
  repositories: z.array(z.object({ name: z.string(), url: z.string().optional(), baseBranch: z.string().optional() })),
  members: z.array(z.string()).nullable(),
  slackChannels: z.array(z.string()),
  linearTeams: z.array(z.string()),
  isDefault: z.boolean(),
  toolCachePaths: z.array(z.string()),
  toolCache: z.array(z.object({ path: z.string(), bytes: z.number(), savedAt: z.date() })),
});

async function describeProjects(db: Queryable, found: Project[]): Promise<z.input<typeof project>[]> {
  const ids = found.map(({ id }) => id);
  const [routes, copies] = await Promise.all([
    db.select().from(projectRoutes).where(inArray(projectRoutes.projectId, ids)).orderBy(projectRoutes.place),
    db.select().from(toolCaches).where(inArray(toolCaches.projectId, ids)).orderBy(toolCaches.path),
  ]);
  const byProject = Map.groupBy(routes, (route) => `${route.projectId} ${route.platform}`);
  const places = (id: string, platform: string) => byProject.get(`${id} ${platform}`)?.map(({ place }) => place) ?? [];
  return found.map((row) => ({
    ...row,
    slackChannels: places(row.id, "slack"),
    linearTeams: places(row.id, "linear"),
    toolCache: copies.filter(({ projectId }) => projectId === row.id),
  }));
}

async function withOpenRemotes<Result>(
  hub: Hub,
  given: { url?: string }[] | undefined,
  work: (tx: Transaction) => Promise<Result>,
): Promise<Result> {
  for (const { url } of given ?? []) if (url) await requireOpenRemote(hub, url);
  return hub.db.transaction(work);
}

export const projectOperations = {
  "projects.create": operation("admin", "Create a project")
    .input(
      z.strictObject({
        key: z
          .string()
          .trim()
          .toUpperCase()
          .regex(/^[A-Z][A-Z0-9]{0,15}$/, "must be a letter and up to 15 more letters or digits"),
        name: name.optional(),
        repositories: repositories.default([]),
        ...settings,
      }),
    )
    .output(project)
    .handler(({ input: { key, name = key, repositories, slackChannels, linearTeams, ...changes }, context: { hub } }) =>
      withOpenRemotes(hub, repositories, async (tx) => {
        const values = {
          key,
          name,
          repositories: toRepositories(hub, repositories),
          createdAt: hub.clock.now(),
        };
        const [created] = await tx.insert(projects).values(values).onConflictDoNothing().returning();
        if (!created) throw new Refusal("CONFLICT", `There is already a project ${key}.`);
        const configured = await configureProject(tx, created.id, {
          ...changes,
          repositories: created.repositories,
          routes: { slack: slackChannels, linear: linearTeams },
        });
        return only(await describeProjects(tx, [configured]));
      }),
    ),

  "projects.configure": operation("admin", "Change a project; what is left out stays as it is")
    .input(
      z.strictObject({
        projectId,
        name: name.optional(),
        repositories: repositories.optional(),
        ...settings,
        base: baseOf(project.omit({ id: true, key: true, toolCache: true })),
      }),
    )
    .output(project)
    .handler(({ input: { projectId, base, ...wanted }, context: { hub, user } }) =>
      withOpenRemotes(hub, wanted.repositories, async (tx) => {
        const before = await lockProject(tx, (await requireProject(tx, user, projectId)).id);
        const current = project.parse(only(await describeProjects(tx, [before])));
        requireUnchanged(`The project ${before.key}`, base, current, wanted);
        const { repositories, slackChannels, linearTeams, ...changes } = wanted;
        const configured = await configureProject(tx, before.id, {
          ...changes,
          repositories: repositories && toRepositories(hub, repositories, before.repositories),
          routes: { slack: slackChannels, linear: linearTeams },
        });
        return only(await describeProjects(tx, [configured]));
      }),
    ),

  "projects.list": operation("member", "List the projects that are open to you")
    .input(z.strictObject({}))
    .output(z.object({ projects: z.array(project) }))
    .handler(async ({ context: { hub, user } }) => ({
      projects: await describeProjects(hub.db, await listProjects(hub.db, user)),
    })),
};
