import type { CheckRun, CheckSuite, CommitStatus } from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";
import { createViews } from "./views.ts";

type CheckOutput = Partial<Pick<CheckRun, "annotations" | "log">>;

/** What CI does in a repository. Each act sends the webhooks that GitHub would. */
export function checkActivity(site: Site, repository: SimulatedRepository) {
  const views = createViews(site, repository);
  const announce = (run: CheckRun, action: string) =>
    site.emit(repository, "check_run", "github-actions[bot]", { action, check_run: views.checkRun(run) });

  async function startCheck(sha: string, name: string, suite?: { id: number }): Promise<CheckRun> {
    const empty = { conclusion: null, annotations: [], log: "", check_suite: suite && { id: suite.id } };
    const run: CheckRun = { id: site.nextId(), name, head_sha: sha, status: "in_progress", ...empty };
    repository.checkRuns.push(run);
    await announce(run, "created");
    return run;
  }

  async function finishCheck(run: CheckRun, conclusion: string, output: CheckOutput = {}): Promise<CheckRun> {
    await announce(Object.assign(run, output, { status: "completed", conclusion }), "completed");
    return run;
  }

  return {
    startCheck,
    finishCheck,
    startWorkflow(head_sha: string, workflow: string, event = "pull_request"): CheckSuite {
      const suite: CheckSuite = {
        id: site.nextId(),
        head_sha,
        workflow,
        event,
        status: "in_progress",
        conclusion: null,
      };
      repository.checkSuites.push(suite);
      return suite;
    },
    async finishWorkflow(suite: CheckSuite, conclusion: string): Promise<void> {
      const check_suite = views.checkSuite(Object.assign(suite, { status: "completed", conclusion }));
      await site.emit(repository, "check_suite", "github-actions[bot]", { action: "completed", check_suite });
    },
    runCheck: async (sha: string, name: string, conclusion: string, output?: CheckOutput) =>
      finishCheck(await startCheck(sha, name), conclusion, output),
    async setStatus(sha: string, context: string, state: CommitStatus["state"], description = ""): Promise<void> {
      const status = { id: site.nextId(), sha, context, state, description };
      repository.statuses.push(status);
      await site.emit(repository, "status", "ci[bot]", views.status(status));
    },
  };
}
