import { randomBytes } from "node:crypto";
import { Hono } from "hono";
import { etag } from "hono/etag";
import { type Clock, systemClock } from "../../../../core/clock.ts";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { appApi } from "./app-api.ts";
import { browserFlows, type SignIn } from "./browser-flows.ts";
import { checksApi, logStorage } from "./checks-api.ts";
import { discussionApi } from "./discussion-api.ts";
import { gitHttp } from "./git-http.ts";
import { graphqlApi } from "./graphql-api.ts";
import { createGuards, notFound } from "./guards.ts";
import { type HostedRepository, hostRepository } from "./hosted-repository.ts";
import { pullsApi } from "./pulls-api.ts";
import { Site } from "./site.ts";

/** `root` is where its repositories are kept. */
export async function startGitHubSimulator(root: string, { clock = systemClock as Clock, hasRateLimits = true } = {}) {
  const site = new Site(clock);
  const { app, webhook } = site;
  const faults = new Faults();
  const guards = createGuards(site, hasRateLimits);
  const manifests: object[] = [];
  const signIn: SignIn = {
    as: site.account("maintainer"),
    members: { acme: ["maintainer"] },
    clientId: "Iv1.simulated",
    clientSecret: randomBytes(20).toString("hex"),
  };
  const storage = await serveOnLoopback(logStorage(site));
  const routes = new Hono()
    .use(faults.middleware)
    .use("/api/*", guards.metered)
    .get("/api/repos/*", etag())
    .route("/api", appApi(site, guards))
    .route("/api", pullsApi(site, guards))
    .route("/api", discussionApi(site, guards))
    .route("/api", checksApi(guards, storage.url))
    .route("/api", graphqlApi(site))
    .route("/", browserFlows(site, signIn, manifests))
    .route("/", gitHttp(site))
    .notFound(notFound);
  const { url, close } = await serveOnLoopback(routes);
  site.url = url;
  return {
    env: {
      GITHUB_APP_ID: app.id,
      GITHUB_PRIVATE_KEY: app.privateKey,
      GITHUB_WEBHOOK_SECRET: app.webhookSecret,
      GITHUB_API_URL: `${url}/api`,
    },
    url,
    app,
    faults,
    webhook,
    quota: guards.quota,
    /** What the installation's calls were answered with. */
    answers: guards.answers,
    signIn,
    /** Those that browsers have submitted. */
    manifests,
    person: (login: string) => site.account(login),
    /** With no files the repository is empty. */
    async createRepository(
      name: string,
      files?: Record<string, string | Buffer>,
      defaultBranch = "main",
    ): Promise<HostedRepository> {
      const repository = hostRepository(site, root, name, defaultBranch);
      await repository.initialize();
      if (files) await repository.commit(files);
      return repository;
    },
    deliver: webhook.deliver.bind(webhook),
    async close(): Promise<void> {
      await Promise.all([close(), storage.close()]);
    },
  };
}
