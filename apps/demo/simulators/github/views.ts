// Records as the API and webhooks show them.
import type {
  CheckRun,
  CheckSuite,
  Comment,
  CommitStatus,
  InlineComment,
  Issue,
  PullRequest,
  Review,
} from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";

export function createViews(site: Site, repository: SimulatedRepository) {
  const web = (path: string) => `${site.url}/${repository.name}/${path}`;
  const api = (path: string) => `${site.url}/api/repos/${repository.name}/${path}`;
  const page = (number: number) => web(`${repository.pull(number) ? "pull" : "issues"}/${number}`);
  return {
    pull: (pull: PullRequest) => ({
      ...pull,
      node_id: `PR_${repository.id}_${pull.number}`,
      html_url: page(pull.number),
      merged: pull.mergedBy !== undefined,
      head: { ref: pull.head, sha: pull.sha, repo: { id: pull.isFork ? -repository.id : repository.id } },
      base: { ref: pull.base, sha: repository.heads.get(pull.base), repo: { id: repository.id } },
    }),
    issue: ({ number, title, body, state, user, created_at, updated_at }: Issue) => ({
      ...{ number, title, body, state, user, created_at, updated_at },
      html_url: page(number),
      pull_request: repository.pull(number) && { url: api(`pulls/${number}`) },
    }),
    comment: ({ number, ...comment }: Comment) => ({
      ...comment,
      html_url: `${page(number)}#issuecomment-${comment.id}`,
      issue_url: api(`issues/${number}`),
    }),
    inlineComment: ({ number, ...comment }: InlineComment) => ({
      ...comment,
      html_url: `${page(number)}#discussion_r${comment.id}`,
      pull_request_url: api(`pulls/${number}`),
    }),
    review: ({ number, ...review }: Review) => ({
      ...review,
      html_url: `${page(number)}#pullrequestreview-${review.id}`,
    }),
    checkRun: ({ annotations, log: _, ...run }: CheckRun) => ({
      ...run,
      html_url: web(`runs/${run.id}`),
      app: { slug: "github-actions" },
      output: { title: null, summary: null, annotations_count: annotations.length },
    }),
    checkSuite: ({ id, head_sha, status, conclusion }: CheckSuite) => ({
      ...{ id, head_sha, status, conclusion },
      app: { slug: "github-actions" },
      latest_check_runs_count: repository.checkRuns.filter((run) => run.check_suite?.id === id).length,
    }),
    workflowRun: ({ id, workflow, ...run }: CheckSuite) => ({
      ...run,
      check_suite_id: id,
      path: `.github/workflows/${workflow}.yml`,
      html_url: web(`actions/runs/${id}`),
    }),
    status: (status: CommitStatus) => ({ ...status, target_url: `https://ci.example.com/builds/${status.id}` }),
  };
}
