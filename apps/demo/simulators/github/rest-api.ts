import { type Context, Hono } from "hono";
import { createMiddleware } from "hono/factory";
import { HOUR_MS, MINUTE_MS } from "../../../../core/clock.ts";
import { createRateLimit } from "../rate-limit.ts";
import { covers, type GitHubApp, INSTALLATION_ID, type Permissions } from "./github-app.ts";
import type { PullRequest, SimulatedRepository } from "./repository.ts";

const MAX_BODY_CHARACTERS = 65_536;

const bearer = (context: Context): string => context.req.header("authorization")?.split(" ")[1] ?? "";
const invalid = (context: Context, message: string) =>
  context.json({ message: "Validation Failed", errors: [{ code: "custom", message }] }, 422);

export function restApi(app: GitHubApp, repositories: Map<string, SimulatedRepository>, hasRateLimits: boolean): Hono {
  const hourlyLimit = createRateLimit(5000, HOUR_MS);
  const creationLimit = createRateLimit(80, MINUTE_MS);
  const repositoryOf = (context: Context) =>
    repositories.get(`${context.req.param("owner")}/${context.req.param("repo")}`);
  const webUrl = (context: Context, path: string) => new URL(`/${path}`, context.req.url).href;

  const asApp = createMiddleware(async (context, next) =>
    app.isOwnJwt(bearer(context)) ? next() : context.json({ message: "A JSON web token could not be decoded" }, 401),
  );

  const needs = (permission: string, level: string) =>
    createMiddleware<{ Variables: { repository: SimulatedRepository } }>(async (context, next) => {
      const repository = repositoryOf(context);
      const permissions = app.permissionsOf(bearer(context), context.req.param("repo") ?? "");
      if (!permissions) return context.json({ message: "Bad credentials" }, 401);
      if (!repository) return context.json({ message: "Not Found" }, 404);
      const waitSeconds = hasRateLimits && (hourlyLimit("") || (context.req.method === "POST" && creationLimit("")));
      if (waitSeconds)
        return context.json({ message: "API rate limit exceeded" }, 403, { "retry-after": String(waitSeconds) });
      if (!covers(permissions, permission, level)) {
        return context.json({ message: "Resource not accessible by integration" }, 403, {
          "x-accepted-github-permissions": `${permission}=${level}`,
        });
      }
      context.set("repository", repository);
      return next();
    });

  async function describePull(context: Context, repository: SimulatedRepository, pull: PullRequest) {
    const [head, base] = await Promise.all(
      [pull.head, pull.base].map(async (ref) => ({ ref, sha: await repository.commitOf(ref) })),
    );
    return { ...pull, head, base, html_url: webUrl(context, `${repository.name}/pull/${pull.number}`) };
  }

  return new Hono()
    .get("/app", asApp, (context) =>
      context.json({ id: Number(app.id), slug: app.slug, permissions: app.permissions, installations_count: 1 }),
    )
    .get("/repos/:owner/:repo/installation", asApp, (context) =>
      repositoryOf(context)
        ? context.json({ id: INSTALLATION_ID, permissions: app.permissions })
        : context.json({ message: "Not Found" }, 404),
    )
    .post("/app/installations/:id/access_tokens", asApp, async (context) => {
      const asked = await context.req.json<{ repositories?: string[]; permissions?: Permissions }>();
      const minted = app.mint(asked.repositories, asked.permissions);
      if (!minted) return invalid(context, "The permissions requested are not granted to this installation.");
      return context.json({ token: minted.token, expires_at: minted.expiresAt }, 201);
    })
    .get("/repos/:owner/:repo", needs("metadata", "read"), (context) => {
      const { name, defaultBranch } = context.var.repository;
      return context.json({
        full_name: name,
        default_branch: defaultBranch,
        clone_url: webUrl(context, `${name}.git`),
      });
    })
    .get("/repos/:owner/:repo/branches/:branch{.+}", needs("contents", "read"), async (context) => {
      const { repository } = context.var;
      const name = context.req.param("branch");
      const sha = await repository.commitOf(name);
      return sha
        ? context.json({ name, commit: { sha }, protected: repository.protectedBranches.has(name) })
        : context.json({ message: "Branch not found" }, 404);
    })
    .get("/repos/:owner/:repo/pulls", needs("pull_requests", "read"), async (context) => {
      const { repository } = context.var;
      const head = context.req.query("head")?.split(":")[1];
      const pulls = repository.pulls.filter((pull) => pull.state === "open" && (!head || pull.head === head));
      return context.json(await Promise.all(pulls.map((pull) => describePull(context, repository, pull))));
    })
    .post("/repos/:owner/:repo/pulls", needs("pull_requests", "write"), async (context) => {
      const { repository } = context.var;
      const { title, body = "", draft = false, head, base } = await context.req.json<PullRequest>();
      const ahead = await repository
        .git("rev-list", "--count", `refs/heads/${base}..refs/heads/${head}`)
        .catch(() => "0");
      if (ahead === "0") return invalid(context, `No commits between ${base} and ${head}`);
      if (body.length > MAX_BODY_CHARACTERS) return invalid(context, "Body is too long");
      if (repository.pulls.some((pull) => pull.state === "open" && pull.head === head))
        return invalid(context, "A pull request already exists");
      const pull: PullRequest = { number: repository.pulls.length + 1, title, body, draft, head, base, state: "open" };
      repository.pulls.push(pull);
      return context.json(await describePull(context, repository, pull), 201);
    })
    .patch("/repos/:owner/:repo/pulls/:number", needs("pull_requests", "write"), async (context) => {
      const { repository } = context.var;
      const pull = repository.pulls[Number(context.req.param("number")) - 1];
      if (!pull) return context.json({ message: "Not Found" }, 404);
      return context.json(await describePull(context, repository, Object.assign(pull, await context.req.json())));
    });
}
