import { randomUUID } from "node:crypto";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { requireCodeHost } from "../../../core/git/remote.ts";
import { listProjects, requireProject } from "../../../core/projects/find-project.ts";
import { pickRepository, repositoryInput } from "../../../core/projects/repositories.ts";
import { findProjectsWith } from "../../../core/pull-requests/find-projects.ts";
import { startReview } from "../../../core/pull-requests/start-review.ts";
import { REVIEW_MODES, reviewSettings } from "../../../core/pull-requests/tables.ts";
import { mayWrite } from "../../../core/pull-requests/write-access.ts";
import { inChange } from "../../../core/store/change.ts";
import { operation, projectId } from "../operation.ts";

const setting = z.strictObject({ repository: repositoryInput.shape.name, mode: z.enum(REVIEW_MODES) });

export const reviewOperations = {
  "reviews.configure": operation("admin", "Choose when a repository's pull requests are reviewed without being asked")
    .input(setting)
    .output(setting)
    .handler(async ({ input: { repository, mode }, context: { hub } }) => {
      if ((await findProjectsWith(hub.db, repository)).length === 0)
        throw new Refusal("NOT_FOUND", `No project has ${repository} on GitHub.`);
      const row = { repository: repository.toLowerCase(), mode };
      await hub.db
        .insert(reviewSettings)
        .values(row)
        .onConflictDoUpdate({ target: reviewSettings.repository, set: row });
      return { repository, mode };
    }),

  "reviews.list": operation("member", "Show when each repository's pull requests are reviewed")
    .input(z.strictObject({}))
    .output(z.object({ repositories: z.array(setting) }))
    .handler(async ({ context: { hub, user } }) => {
      const [projects, rows] = await Promise.all([listProjects(hub.db, user), hub.db.select().from(reviewSettings)]);
      const modes = new Map(rows.map(({ repository, mode }) => [repository, mode]));
      const names = new Set(
        projects.flatMap(({ repositories }) => repositories.filter(({ url }) => !url).map(({ name }) => name)),
      );
      return {
        repositories: [...names].map((repository) => ({
          repository,
          mode: modes.get(repository.toLowerCase()) ?? "off",
        })),
      };
    }),

  "reviews.request": operation("member", "Have a pull request's head reviewed now")
    .input(
      z.strictObject({
        projectId,
        repository: z.string().max(300).optional(),
        number: z.int32().positive(),
        focus: z.string().max(4000).default(""),
      }),
    )
    .output(z.object({ id: z.string(), code: z.string() }))
    .handler(async ({ input, context: { hub, user } }) => {
      const project = await requireProject(hub.db, user, input.projectId);
      const repository = pickRepository(project, input.repository);
      const codeHost = requireCodeHost(hub, repository);
      if (!(await mayWrite(hub, user, repository.name)))
        throw new Refusal(
          "FORBIDDEN",
          `That takes a hub admin, or a linked GitHub account with write access to ${repository.name}.`,
        );
      const pull = await codeHost.readPullRequest(repository.name, input.number);
      const request = {
        key: randomUUID(),
        pull,
        description: "",
        projectId: project.id,
        userId: user.id,
        asked: input.focus,
      };
      const { thread, reason } = await inChange(hub, (change) => startReview(change, request));
      if (!thread) throw new Refusal("CONFLICT", `${reason}.`);
      return thread;
    }),
};
