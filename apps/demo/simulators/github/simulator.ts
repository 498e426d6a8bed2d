import { createHmac, randomUUID } from "node:crypto";
import { Hono } from "hono";
import { type Clock, systemClock } from "../../../../core/clock.ts";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { gitHttp } from "./git-http.ts";
import { GitHubApp, INSTALLATION_ID } from "./github-app.ts";
import { SimulatedRepository } from "./repository.ts";
import { restApi } from "./rest-api.ts";

export type GitHubSimulator = Awaited<ReturnType<typeof startGitHubSimulator>>;

/** `root` is where its repositories are kept. */
export async function startGitHubSimulator(root: string, { clock = systemClock as Clock, hasRateLimits = true } = {}) {
  const app = new GitHubApp(clock);
  const faults = new Faults();
  const repositories = new Map<string, SimulatedRepository>();
  const webhook = { url: "" };
  const routes = new Hono()
    .use(faults.middleware)
    .route("/api", restApi(app, repositories, hasRateLimits))
    .route("/", gitHttp(root, app));
  const { url, close } = await serveOnLoopback(routes);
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
    /** With no files the repository is empty. */
    async createRepository(
      name: string,
      files?: Record<string, string | Buffer>,
      defaultBranch = "main",
    ): Promise<SimulatedRepository> {
      const repository = new SimulatedRepository(root, name, defaultBranch);
      await repository.initialize();
      if (files) await repository.commit(files);
      repositories.set(name, repository);
      return repository;
    },
    /** Sends a signed webhook. Giving an earlier id makes it a redelivery. */
    deliver(event: string, payload: object, id: string = randomUUID()): Promise<Response> {
      const body = JSON.stringify({ installation: { id: INSTALLATION_ID }, ...payload });
      const signature = `sha256=${createHmac("sha256", app.webhookSecret).update(body).digest("hex")}`;
      const headers = {
        "content-type": "application/json",
        "x-github-event": event,
        "x-github-delivery": id,
        "x-hub-signature-256": signature,
      };
      return fetch(webhook.url, { method: "POST", body, headers });
    },
    close,
  };
}
