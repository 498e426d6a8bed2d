import { Hono } from "hono";
import { INSTALLATION_ID, type Permissions } from "./github-app.ts";
import { type Guards, invalid, notFound, pageOf } from "./guards.ts";
import type { Site } from "./site.ts";

/** The app, its tokens and its delivery log, and what is asked of a repository as a whole. */
export function appApi(site: Site, { asApp, needs }: Guards): Hono {
  const { app, webhook } = site;
  const isCurrentName = (name: string) =>
    site.repositories.values().some((known) => known.name.toLowerCase().endsWith(`/${name.toLowerCase()}`));
  return new Hono()
    .get("/app", asApp, (context) =>
      context.json({
        id: Number(app.id),
        slug: app.slug,
        owner: { login: "acme", type: "Organization" },
        html_url: `${site.url}/apps/${app.slug}`,
        permissions: app.permissions,
        installations_count: 1,
      }),
    )
    .get("/app/hook/deliveries", asApp, (context) => {
      const page = pageOf(context, webhook.log.toReversed()).map(({ payload: _, ...entry }) => entry);
      const json = JSON.stringify(page).replace(/"id":"(\d+)"/g, '"id":$1');
      return context.body(json, 200, { "content-type": "application/json" });
    })
    .post("/app/hook/deliveries/:id/attempts", asApp, async (context) => {
      const logged = webhook.log.find(({ id }) => id === context.req.param("id"));
      if (!logged) return notFound(context);
      await webhook.deliver(logged.event, logged.payload, logged.guid).catch(() => {});
      return context.json({}, 202);
    })
    .get("/repos/:owner/:repo/installation", asApp, (context) =>
      site.findRepository(`${context.req.param("owner")}/${context.req.param("repo")}`)
        ? context.json({ id: INSTALLATION_ID, permissions: app.permissions })
        : notFound(context),
    )
    .post("/app/installations/:id/access_tokens", asApp, async (context) => {
      const asked = await context.req.json<{ repositories?: string[]; permissions?: Permissions }>();
      if (asked.repositories && !asked.repositories.every(isCurrentName))
        return invalid(context, "There is at least one repository that does not exist or is not accessible.");
      const minted = app.mint(asked.repositories, asked.permissions);
      if (!minted) return invalid(context, "The permissions requested are not granted to this installation.");
      return context.json({ token: minted.token, expires_at: minted.expiresAt }, 201);
    })
    .get("/user/:id{\\d+}", (context) => {
      const account = site.accounts.values().find(({ id }) => id === Number(context.req.param("id")));
      return account ? context.json(account) : notFound(context);
    })
    .get("/repos/:owner/:repo", needs("metadata", "read"), (context) =>
      context.json(site.describeRepository(context.var.repository)),
    )
    .get("/repos/:owner/:repo/collaborators/:login/permission", needs("metadata", "read"), (context) => {
      const user = site.account(context.req.param("login"));
      return context.json({ permission: context.var.repository.writers.has(user.login) ? "write" : "read", user });
    })
    .get("/repos/:owner/:repo/rules/branches/:branch{.+}", needs("metadata", "read"), (context) => {
      const { rulesets, hasQueue } = context.var.repository.merging;
      const rules = rulesets.map((allowed) => ({
        type: "pull_request",
        parameters: { allowed_merge_methods: allowed },
      }));
      return context.json(hasQueue ? [...rules, { type: "merge_queue" }] : rules);
    })
    .get("/repos/:owner/:repo/branches/:branch{.+}", needs("contents", "read"), async (context) => {
      const { repository } = context.var;
      const name = context.req.param("branch");
      const sha = await repository.commitOf(name);
      if (!sha) return context.json({ message: "Branch not found" }, 404);
      const protection = { required_status_checks: { contexts: repository.requiredChecks } };
      return context.json({ name, commit: { sha }, protected: repository.protectedBranches.has(name), protection });
    });
}
