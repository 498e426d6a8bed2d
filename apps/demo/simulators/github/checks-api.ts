import { type Context, Hono } from "hono";
import { type Guards, notFound, pageOf } from "./guards.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";

function commitIn(context: Context, repository: SimulatedRepository): string {
  const ref = context.req.param("ref") ?? "";
  return repository.heads.get(ref.replace(/^heads\//, "")) ?? ref;
}

const runIn = (context: Context, repository: SimulatedRepository | undefined) =>
  repository?.checkRuns.find(({ id }) => id === Number(context.req.param("id")));

/** Where logs are downloaded from: another origin, which must not be sent the token. */
export function logStorage(site: Site): Hono {
  return new Hono().get("/:owner/:repo/:id", (context) => {
    if (context.req.header("authorization")) return context.text("Log storage takes no token", 400);
    const repository = site.findRepository(`${context.req.param("owner")}/${context.req.param("repo")}`);
    const lines = runIn(context, repository)?.log.split("\n") ?? [];
    return context.text(`\ufeff${lines.map((line) => `2026-01-01T00:00:00.0000000Z ${line}`).join("\r\n")}`);
  });
}

export function checksApi({ needs }: Guards, storageUrl: string) {
  return new Hono()
    .basePath("/repos/:owner/:repo")
    .get("/commits/:ref/check-runs", needs("checks", "read"), (context) => {
      const { repository } = context.var;
      const all = repository.checkRuns.filter((run) => run.head_sha === commitIn(context, repository));
      const latest = [...new Map(all.map((run) => [`${run.check_suite?.id} ${run.name}`, run])).values()];
      return context.json({
        total_count: latest.length,
        check_runs: pageOf(context, latest).map(repository.views.checkRun),
      });
    })
    .get("/commits/:ref/check-suites", needs("checks", "read"), (context) => {
      const { repository } = context.var;
      const suites = repository.checkSuites.filter((suite) => suite.head_sha === commitIn(context, repository));
      return context.json({
        total_count: suites.length,
        check_suites: pageOf(context, suites).map(repository.views.checkSuite),
      });
    })
    .get("/actions/runs", needs("actions", "read"), (context) => {
      const { checkSuites, views } = context.var.repository;
      const runs = checkSuites.filter((suite) => suite.head_sha === context.req.query("head_sha")).reverse();
      return context.json({ total_count: runs.length, workflow_runs: pageOf(context, runs).map(views.workflowRun) });
    })
    .get("/commits/:ref/status", needs("statuses", "read"), (context) => {
      const { repository } = context.var;
      const all = repository.statuses.filter(({ sha }) => sha === commitIn(context, repository));
      const latest = [...new Map(all.map((status) => [status.context, status])).values()];
      const state = latest.find((status) => status.state !== "success")?.state ?? latest[0]?.state ?? "pending";
      return context.json({
        state,
        total_count: latest.length,
        statuses: pageOf(context, latest).map(repository.views.status),
      });
    })
    .get("/check-runs/:id/annotations", needs("checks", "read"), (context) =>
      context.json(pageOf(context, runIn(context, context.var.repository)?.annotations ?? [])),
    )
    .get("/actions/jobs/:id/logs", needs("actions", "read"), (context) => {
      const { repository } = context.var;
      const run = runIn(context, repository);
      return run?.log ? context.redirect(`${storageUrl}/${repository.name}/${run.id}`) : notFound(context);
    })
    .post("/actions/jobs/:id/rerun", needs("actions", "write"), async (context) => {
      const { repository } = context.var;
      const run = runIn(context, repository);
      if (!run) return notFound(context);
      const suite = repository.checkSuites.find(({ id }) => id === run.check_suite?.id);
      if (suite && suite.status !== "completed")
        return context.json({ message: "The workflow run containing this job is already running" }, 403);
      if (suite) Object.assign(suite, { status: "in_progress", conclusion: null });
      await repository.startCheck(run.head_sha, run.name, suite);
      return context.json({}, 201);
    });
}
