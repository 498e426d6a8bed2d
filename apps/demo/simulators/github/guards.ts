import type { Context, MiddlewareHandler } from "hono";
import { createMiddleware } from "hono/factory";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../../../core/clock.ts";
import { createRateLimit } from "../rate-limit.ts";
import { covers } from "./github-app.ts";
import type { HostedRepository } from "./hosted-repository.ts";
import type { Site } from "./site.ts";

export const MAX_BODY_CHARACTERS = 65_536;

export const bearer = (context: Context): string => context.req.header("authorization")?.split(" ")[1] ?? "";
export const notFound = (context: Context): Response => context.json({ message: "Not Found" }, 404);
export const invalid = (context: Context, message: string): Response =>
  context.json({ message: "Validation Failed", errors: [{ code: "custom", message }] }, 422);

/** One page of a list, with the link to the next. */
export function pageOf<Item>(context: Context, items: Item[]): Item[] {
  const size = Math.min(100, Number(context.req.query("per_page") ?? 30));
  const page = Number(context.req.query("page") ?? 1);
  const next = new URL(context.req.url);
  next.searchParams.set("page", String(page + 1));
  if (page * size < items.length) context.header("link", `<${next}>; rel="next"`);
  return items.slice((page - 1) * size, page * size);
}

export type Guards = ReturnType<typeof createGuards>;

export function createGuards(site: Site, hasRateLimits: boolean) {
  /** The installation's hourly allowance. It is always counted, and enforced only with rate limits on. */
  const quota = { limit: 5000, used: 0, resetsAt: 0, isEnforced: hasRateLimits };
  const answers: { path: string; status: number }[] = [];
  const creationLimit = createRateLimit(80, MINUTE_MS);

  function quotaHeaders(): Record<string, string> {
    const now = site.clock.now().getTime();
    if (now >= quota.resetsAt) Object.assign(quota, { used: 0, resetsAt: now + HOUR_MS });
    if (!quota.isEnforced) return {};
    return {
      "x-ratelimit-limit": String(quota.limit),
      "x-ratelimit-remaining": String(Math.max(0, quota.limit - quota.used)),
      "x-ratelimit-reset": String(Math.ceil(quota.resetsAt / SECOND_MS)),
    };
  }

  const metered: MiddlewareHandler = async (context, next) => {
    if (!site.app.tokens.has(bearer(context))) return next();
    const before = quotaHeaders();
    const waitSeconds = hasRateLimits && context.req.method === "POST" && creationLimit("");
    if (waitSeconds || before["x-ratelimit-remaining"] === "0") {
      const headers = waitSeconds ? { "retry-after": String(waitSeconds) } : before;
      return context.json({ message: "API rate limit exceeded" }, 403, headers);
    }
    await next();
    answers.push({ path: context.req.path, status: context.res.status });
    if (context.res.status !== 304) quota.used++;
    for (const [name, value] of Object.entries(quotaHeaders())) context.header(name, value);
  };

  const asApp = createMiddleware(async (context, next) =>
    site.app.isOwnJwt(bearer(context))
      ? next()
      : context.json({ message: "A JSON web token could not be decoded" }, 401),
  );

  /** `permission` may offer a choice, as in "issues|pull_requests". */
  const needs = (permission: string, level: string) =>
    createMiddleware<{ Variables: { repository: HostedRepository } }>(async (context, next) => {
      const repository = site.findRepository(`${context.req.param("owner")}/${context.req.param("repo")}`);
      if (!repository) return notFound(context);
      const permissions = site.permissionsOf(bearer(context), repository);
      if (!permissions) return context.json({ message: "Bad credentials" }, 401);
      if (!permission.split("|").some((name) => covers(permissions, name, level))) {
        return context.json({ message: "Resource not accessible by integration" }, 403, {
          "x-accepted-github-permissions": `${permission}=${level}`,
        });
      }
      context.set("repository", repository as HostedRepository);
      return next();
    });

  return { quota, answers, metered, asApp, needs };
}
