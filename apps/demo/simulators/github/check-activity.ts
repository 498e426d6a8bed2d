import type { CheckRun, CommitStatus } from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";
import { createViews } from "./views.ts";

type CheckOutput = Partial<Pick<CheckRun, "annotations" | "log">>;

/** What CI does in a repository. Each act sends the webhooks that GitHub would. */
export function checkActivity(site: Site, repository: SimulatedRepository) {
  const views = createViews(site, repository);
  const announce = (run: CheckRun, action: string) =>
    site.emit(repository, "check_run", "github-actions[bot]", { action, check_run: views.checkRun(run) });

  async function startCheck(sha: string, name: string): Promise<CheckRun> {
    const empty = { conclusion: null, annotations: [], log: "" };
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
    runCheck: async (sha: string, name: string, conclusion: string, output?: CheckOutput) =>
      finishCheck(await startCheck(sha, name), conclusion, output),
    async setStatus(sha: string, context: string, state: CommitStatus["state"], description = ""): Promise<void> {
      const status = { id: site.nextId(), sha, context, state, description };
      repository.statuses.push(status);
      await site.emit(repository, "status", "ci[bot]", views.status(status));
    },
  };
}
