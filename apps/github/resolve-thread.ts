import { Refusal } from "../../core/errors.ts";
import type { PullName } from "../../core/pull-requests/names.ts";
import type { GitHub } from "./connection.ts";
import { refuseGraphqlError } from "./errors.ts";

// REST knows nothing of review threads.
const LIST = `query ($owner: String!, $repo: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $repo) { pullRequest(number: $number) { reviewThreads(first: 100, after: $after) {
    nodes { id comments(first: 1) { nodes { fullDatabaseId } } }
    pageInfo { hasNextPage endCursor }
  } } }
}`;
const RESOLVE = "mutation ($id: ID!) { resolveReviewThread(input: { threadId: $id }) { clientMutationId } }";

interface Threads {
  nodes: { id: string; comments: { nodes: { fullDatabaseId: string }[] } }[];
  pageInfo: { hasNextPage: boolean; endCursor: string };
}

export async function resolveThread(
  github: GitHub,
  { repository, number }: PullName,
  topId: number,
  after?: string,
): Promise<void> {
  const { octokit, owner, repo } = await github.access(repository, "merge");
  const answer = await octokit
    .graphql<{ repository: { pullRequest: { reviewThreads: Threads } } }>(LIST, { owner, repo, number, after })
    .catch(refuseGraphqlError);
  const { nodes, pageInfo } = answer.repository.pullRequest.reviewThreads;
  const id = nodes.find(({ comments }) => comments.nodes[0]?.fullDatabaseId === String(topId))?.id;
  if (id) await octokit.graphql(RESOLVE, { id }).catch(refuseGraphqlError);
  else if (pageInfo.hasNextPage) await resolveThread(github, { repository, number }, topId, pageInfo.endCursor);
  else throw new Refusal("NOT_FOUND", `No review thread starts with comment ${topId}.`);
}
