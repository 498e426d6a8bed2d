import { z } from "zod";
import { orIfRefused } from "../../core/errors.ts";
import type { SeenPull } from "../../core/git/code-host.ts";
import type { Check } from "../../core/pull-requests/checks.ts";
import {
  type CheckRunObject,
  checkRunObject,
  type StatusObject,
  statusObject,
  suiteObject,
  toCheck,
  workflowRunObject,
} from "../../handlers/github/objects.ts";
import { failedStarts, latestRuns, needsWorkflows } from "../../handlers/github/workflows.ts";
import type { GitHub } from "./connection.ts";

const PAGE_SIZE = 100;
/** GitHub lists no more for one commit. */
const MAX_PAGES = 10;

export interface ReadCheck {
  check: Check;
  source: CheckRunObject | StatusObject;
  /** That of the suite that it is part of, if any. */
  suiteStatus: string | undefined;
}

async function readPages<Item>(schema: z.ZodType<Item>, readPage: (page: number) => Promise<unknown[]>) {
  const items: unknown[] = [];
  for (let page = 1; page <= MAX_PAGES && items.length === (page - 1) * PAGE_SIZE; page++)
    items.push(...(await readPage(page)));
  return z.array(schema).parse(items);
}

/** The latest run of each check on a commit or a branch, its statuses, and the workflows that could not start. */
export async function readChecksOn(github: GitHub, repository: string, ref: string): Promise<ReadCheck[]> {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const { checks, repos, actions } = octokit;
  const paged = { owner, repo, per_page: PAGE_SIZE };
  const [runs, statuses, suites = []] = await Promise.all([
    readPages(
      checkRunObject,
      async (page) => (await checks.listForRef({ ...paged, ref, page, filter: "latest" })).data.check_runs,
    ),
    readPages(
      statusObject,
      async (page) => (await repos.getCombinedStatusForRef({ ...paged, ref, page })).data.statuses,
    ),
    readPages(
      suiteObject,
      async (page) => (await checks.listSuitesForRef({ ...paged, ref, page })).data.check_suites,
    ).catch(orIfRefused("NOT_FOUND")),
  ]);
  const head_sha = suites[0]?.head_sha;
  const readWorkflows = () =>
    readPages(
      workflowRunObject,
      async (page) => (await actions.listWorkflowRunsForRepo({ ...paged, head_sha, page })).data.workflow_runs,
    ).catch(orIfRefused("NOT_FOUND", "FORBIDDEN"));
  const workflows = (head_sha && needsWorkflows(runs, suites) && (await readWorkflows())) || [];
  return [...latestRuns(runs, workflows), ...statuses, ...failedStarts(suites, workflows)].map((source) => ({
    source,
    check: toCheck(source),
    suiteStatus: "context" in source ? undefined : suites.find(({ id }) => id === source.check_suite?.id)?.status,
  }));
}

/** The checks on a pull request's head, with the required ones marked, and the names of those that are yet to start. */
export async function readPullChecks(github: GitHub, { repository, headSha, base }: SeenPull) {
  const [read, { requiredChecks }] = await Promise.all([
    readChecksOn(github, repository, headSha),
    github.branchRules(repository, base),
  ]);
  for (const { check } of read) check.isRequired = requiredChecks.includes(check.name);
  return { read, missing: requiredChecks.filter((name) => !read.some(({ check }) => check.name === name)) };
}
