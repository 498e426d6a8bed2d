import { Hono, type MiddlewareHandler } from "hono";
import { type Clock, HOUR_MS } from "../../../../core/clock.ts";
import { describeError } from "../../../../core/errors.ts";
import type { Faults } from "../faults.ts";
import { execute } from "./execute.ts";
import type { createOAuth } from "./oauth.ts";
import type { Workspace } from "./workspace.ts";

interface Parts {
  workspace: Workspace;
  root: object;
  oauth: ReturnType<typeof createOAuth>;
  faults: Faults;
  allowance: Allowance;
}

/** The requests that the app may make in a window. Linear's own figures are the default. */
export class Allowance {
  limit = 5000;
  windowMs = HOUR_MS;
  used = 0;
  refused = 0;
  #endsAt = 0;
  readonly #clock: Clock;

  constructor(clock: Clock) {
    this.#clock = clock;
  }

  reset(limit = 5000, windowMs = HOUR_MS): void {
    Object.assign(this, { limit, windowMs, refused: 0 });
    this.#endsAt = 0;
  }

  readonly middleware: MiddlewareHandler = async (context, next) => {
    const now = this.#clock.now().getTime();
    if (now >= this.#endsAt) [this.used, this.#endsAt] = [0, now + this.windowMs];
    const isAllowed = this.used < this.limit;
    if (isAllowed) this.used++;
    context.header("x-ratelimit-requests-limit", String(this.limit));
    context.header("x-ratelimit-requests-remaining", String(this.limit - this.used));
    context.header("x-ratelimit-requests-reset", String(Date.now() + this.#endsAt - now));
    if (isAllowed) return next();
    this.refused++;
    return context.json(failure("RATELIMITED", "Rate limit exceeded"), 400);
  };
}

const failure = (code: string, message: string) => ({ errors: [{ message, extensions: { code } }] });

/** A GraphQL call is known to `faults` by its operation, as in "POST /graphql/createComment". */
export function linearApi({ workspace, root, oauth, faults, allowance }: Parts): Pick<Hono, "fetch"> {
  const signedIn: MiddlewareHandler = async (context, next) =>
    oauth.accepts(context.req.header("authorization"))
      ? next()
      : context.json(failure("AUTHENTICATION_ERROR", "Authentication required, not authenticated"), 401);

  const named = new Hono()
    .use(faults.middleware)
    .post("/oauth/token", oauth.tokenEndpoint)
    .post("/graphql/:operation", signedIn, allowance.middleware, async (context) => {
      const { query, variables = {} } = await context.req.json<{
        query: string;
        variables?: Record<string, unknown>;
      }>();
      try {
        return context.json({ data: execute(query, variables, root) });
      } catch (error) {
        return context.json({ data: null, ...failure("INPUT_ERROR", describeError(error)) });
      }
    })
    .get("/uploads/:id", signedIn, (context) => {
      const file = workspace.files.get(context.req.param("id"));
      return file ? context.body(new Uint8Array(file)) : context.notFound();
    })
    .put("/storage/:id", async (context) => {
      workspace.files.set(context.req.param("id"), Buffer.from(await context.req.arrayBuffer()));
      return context.body(null);
    });

  return new Hono()
    .post("/graphql", async ({ req }) => {
      const body = await req.text();
      const operation = /(?:query|mutation) (\w+)/.exec(body)?.[1] ?? "anonymous";
      return named.request(`/graphql/${operation}`, { method: "POST", headers: req.header(), body });
    })
    .route("/", named);
}
