// Each run of a workflow is a check suite of its own, and a commit keeps them all.
import type { CheckRunObject, StatusObject, SuiteObject, WorkflowRunObject } from "./objects.ts";

export const ACTIONS_APP = "github-actions";

const neverStarted = ({ app, conclusion, latest_check_runs_count: jobs }: SuiteObject): boolean =>
  app?.slug === ACTIONS_APP && jobs === 0 && ["failure", "startup_failure"].includes(conclusion);

/** Whether it matters which workflow each suite is a run of. */
export const needsWorkflows = (runs: CheckRunObject[], suites: SuiteObject[]): boolean =>
  suites.some(neverStarted) || new Set(runs.map(({ name }) => name)).size < runs.length;

/** The same for the suites that replace each other. One whose workflow is not known stands alone. */
function seriesOf(suiteId: number | undefined, workflows: WorkflowRunObject[]): string {
  const workflow = workflows.find(({ check_suite_id }) => check_suite_id === suiteId);
  return workflow ? `${workflow.path} ${workflow.event}` : String(suiteId);
}

/** Leaves out the runs that a later suite has made again. */
export function latestRuns(runs: CheckRunObject[], workflows: WorkflowRunObject[]): CheckRunObject[] {
  const keyOf = ({ app, check_suite, name }: CheckRunObject) =>
    `${app?.slug === ACTIONS_APP ? seriesOf(check_suite?.id, workflows) : app?.slug} ${name}`;
  const newest = new Map(runs.toSorted((a, b) => a.id - b.id).map((run) => [keyOf(run), run.check_suite?.id]));
  return runs.filter((run) => newest.get(keyOf(run)) === run.check_suite?.id);
}

/** A workflow that could not start has no check runs, so a failed status stands for it until it has run again. */
export function failedStarts(suites: SuiteObject[], workflows: WorkflowRunObject[]): StatusObject[] {
  const newest = new Map(suites.toSorted((a, b) => a.id - b.id).map((suite) => [seriesOf(suite.id, workflows), suite]));
  return [...newest.values()].filter(neverStarted).map(({ id }) => {
    const workflow = workflows.find(({ check_suite_id }) => check_suite_id === id);
    return {
      id,
      context: workflow?.path || "GitHub Actions",
      state: "failure",
      description: "The workflow failed before any job started, most often because its file is not valid.",
      target_url: workflow?.html_url ?? "",
    };
  });
}
