import { Refusal } from "../../core/errors.ts";
import type { SeenPull } from "../../core/git/code-host.ts";
import type { GitHub } from "./connection.ts";
import { refuseGraphqlError } from "./errors.ts";
import { fetchPull } from "./read-pull.ts";

// REST has no way into a merge queue.
const ENQUEUE = `mutation ($id: ID!, $commit: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $commit }) { clientMutationId }
}`;

/** Names the commit, so GitHub itself refuses if the head has moved. */
export async function mergePull(github: GitHub, pull: SeenPull): Promise<"merged" | "queued"> {
  const { octokit, owner, repo } = await github.access(pull.repository, "merge");
  const [{ data: settings }, rules] = await Promise.all([
    octokit.repos.get({ owner, repo }),
    github.branchRules(pull.repository, pull.base),
  ]);
  const allowed = {
    squash: settings.allow_squash_merge,
    merge: settings.allow_merge_commit,
    rebase: settings.allow_rebase_merge,
  };
  const merge_method = (["squash", "merge", "rebase"] as const).find(
    (method) => allowed[method] !== false && rules.methodLists.every((list) => list.includes(method)),
  );
  try {
    if (!rules.hasQueue) {
      await octokit.pulls.merge({ owner, repo, pull_number: pull.number, sha: pull.headSha, merge_method });
      return "merged";
    }
  } catch (error) {
    // The answer may have been lost, or someone else was quicker.
    if ((await fetchPull(github, pull)).seen.state === "merged") return "merged";
    // A queue that is set in a branch's protection shows only in this refusal.
    if (!(error instanceof Refusal && /merge queue/i.test(error.message))) throw error;
  }
  const id = (await fetchPull(github, pull)).data.node_id;
  await octokit.graphql(ENQUEUE, { id, commit: pull.headSha }).catch(refuseGraphqlError);
  return "queued";
}
