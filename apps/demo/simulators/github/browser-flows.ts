import { randomUUID } from "node:crypto";
import { type Context, Hono } from "hono";
import { createMiddleware } from "hono/factory";
import { bearer, notFound } from "./guards.ts";
import type { Account } from "./records.ts";
import type { Site } from "./site.ts";

export interface SignIn {
  /** Who is at the browser. */
  as: Account;
  /** Logins, by organization. */
  members: Record<string, string[]>;
  clientId: string;
  clientSecret: string;
}

type Exchange = { code: string; client_secret: string };

function sendBack(context: Context, address: string, code: string): Response {
  const url = new URL(address);
  url.searchParams.set("code", code);
  url.searchParams.set("state", context.req.query("state") ?? "");
  return context.redirect(url.href);
}

/** Creating the app from a manifest, and signing in with it. The person at the browser agrees to everything. */
export function browserFlows(site: Site, signIn: SignIn, manifests: object[]): Hono {
  const { app } = site;
  const manifestCodes = new Set<string>();
  const [codes, tokens] = [new Map<string, Account>(), new Map<string, Account>()];
  const asPerson = createMiddleware<{ Variables: { account: Account } }>(async (context, next) => {
    const account = tokens.get(bearer(context));
    if (!account) return context.json({ message: "Bad credentials" }, 401);
    context.set("account", account);
    return next();
  });
  return new Hono()
    .on("POST", ["/settings/apps/new", "/organizations/:org/settings/apps/new"], async (context) => {
      const manifest = JSON.parse(String((await context.req.parseBody()).manifest));
      const code = randomUUID();
      manifests.push(manifest);
      manifestCodes.add(code);
      return sendBack(context, manifest.redirect_url, code);
    })
    .post("/api/app-manifests/:code/conversions", (context) => {
      if (!manifestCodes.delete(context.req.param("code"))) return notFound(context);
      const keys = { pem: app.privateKey, webhook_secret: app.webhookSecret };
      const client = { client_id: signIn.clientId, client_secret: signIn.clientSecret };
      const html_url = `${site.url}/apps/${app.slug}`;
      return context.json({ id: Number(app.id), slug: app.slug, html_url, ...keys, ...client }, 201);
    })
    .get("/login/oauth/authorize", (context) => {
      if (context.req.query("client_id") !== signIn.clientId) return notFound(context);
      const code = randomUUID();
      codes.set(code, signIn.as);
      return sendBack(context, context.req.query("redirect_uri") ?? "", code);
    })
    .post("/login/oauth/access_token", async (context) => {
      const isJson = context.req.header("content-type")?.includes("json");
      const { code, client_secret } = await (isJson ? context.req.json<Exchange>() : context.req.parseBody<Exchange>());
      const account = codes.get(code);
      codes.delete(code);
      if (!account || client_secret !== signIn.clientSecret) return context.json({ error: "bad_verification_code" });
      const access_token = `ghu_${randomUUID()}`;
      tokens.set(access_token, account);
      return context.json({ access_token, token_type: "bearer", scope: "" });
    })
    .get("/api/user", asPerson, (context) => context.json({ ...context.var.account, name: null, email: null }))
    .get("/api/user/emails", asPerson, (context) =>
      context.json([
        { email: `${context.var.account.login}@example.com`, primary: true, verified: true, visibility: "private" },
      ]),
    )
    .get("/api/user/memberships/orgs/:org", asPerson, (context) =>
      signIn.members[context.req.param("org")]?.includes(context.var.account.login)
        ? context.json({ state: "active", role: "member" })
        : notFound(context),
    );
}
