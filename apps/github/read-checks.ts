import { z } from "zod";
import type { PullSnapshot } from "../../core/git/code-host.ts";
import type { Check } from "../../core/pull-requests/checks.ts";
import {
  type CheckRunObject,
  checkRunObject,
  type StatusObject,
  statusObject,
  toCheck,
} from "../../handlers/github/objects.ts";
import type { GitHub } from "./connection.ts";

const PAGE_SIZE = 100;
/** GitHub lists no more for one commit. */
const MAX_PAGES = 10;

export interface ReadCheck {
  check: Check;
  source: CheckRunObject | StatusObject;
}

async function readPages<Item>(readPage: (page: number) => Promise<Item[]>): Promise<Item[]> {
  const items: Item[] = [];
  for (let page = 1; page <= MAX_PAGES && items.length === (page - 1) * PAGE_SIZE; page++)
    items.push(...(await readPage(page)));
  return items;
}

/** The latest run of each check on a commit or a branch, and its statuses. */
export async function readChecksOn(github: GitHub, repository: string, ref: string): Promise<ReadCheck[]> {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const commit = { owner, repo, ref, per_page: PAGE_SIZE };
  const [runs, statuses] = await Promise.all([
    readPages(async (page) => (await octokit.checks.listForRef({ ...commit, page, filter: "latest" })).data.check_runs),
    readPages(async (page) => (await octokit.repos.getCombinedStatusForRef({ ...commit, page })).data.statuses),
  ]);
  const sources = [...z.array(checkRunObject).parse(runs), ...z.array(statusObject).parse(statuses)];
  return sources.map((source) => ({ source, check: toCheck(source) }));
}

/** The checks on a pull request's head, with the required ones marked, and the names of those that are yet to start. */
export async function readPullChecks(github: GitHub, { repository, headSha, base }: PullSnapshot) {
  const [read, { requiredChecks }] = await Promise.all([
    readChecksOn(github, repository, headSha),
    github.branchRules(repository, base),
  ]);
  for (const { check } of read) check.isRequired = requiredChecks.includes(check.name);
  return { read, missing: requiredChecks.filter((name) => !read.some(({ check }) => check.name === name)) };
}
