import { orIfRefused } from "../../core/errors.ts";
import type { Installations } from "./installations.ts";

export type BranchRules = Awaited<ReturnType<typeof readBranchRules>>;

/** What must hold before a merge into a branch, from its protection and its rulesets, each of which may limit the methods. */
export async function readBranchRules({ access }: Installations, repository: string, branch: string) {
  const { octokit, owner, repo } = await access(repository, "observe");
  // A plan without rulesets refuses to list them.
  const [protection, rules = []] = await Promise.all([
    octokit.repos.getBranch({ owner, repo, branch }).then(({ data }) => data.protection, orIfRefused("NOT_FOUND")),
    octokit
      .paginate(octokit.repos.getBranchRules, { owner, repo, branch, per_page: 100 })
      .catch(orIfRefused("NOT_FOUND", "FORBIDDEN")),
  ]);
  const ruled = rules.flatMap((rule) =>
    rule.type === "required_status_checks" ? (rule.parameters?.required_status_checks ?? []) : [],
  );
  const methodLists = rules.flatMap((rule) =>
    rule.type === "pull_request" && rule.parameters?.allowed_merge_methods
      ? [rule.parameters.allowed_merge_methods]
      : [],
  );
  return {
    requiredChecks: [
      ...new Set([...(protection?.required_status_checks?.contexts ?? []), ...ruled.map(({ context }) => context)]),
    ],
    hasQueue: rules.some(({ type }) => type === "merge_queue"),
    methodLists,
  };
}
