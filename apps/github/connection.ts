import { DAY_MS, MINUTE_MS } from "../../core/clock.ts";
import { orIfRefused } from "../../core/errors.ts";
import type { Hub } from "../../core/hub.ts";
import { type Account, isBot } from "../../handlers/github/objects.ts";
import { type BranchRules, readBranchRules } from "./branch-rules.ts";
import { createInstallations, type Installations } from "./installations.ts";
import { remember } from "./remember.ts";
import type { GitHubSettings } from "./settings.ts";

/** All that the parts of the GitHub front-end work with. */
export interface GitHub extends Installations {
  hub: Hub;
  settings: GitHubSettings;
  /** Whether this is the app's own account. */
  isOwn(account: Account): Promise<boolean>;
  /** Asks GitHub each time, as is right for a command. */
  canWrite(repository: string, login: string): Promise<boolean>;
  /** May be a minute old, which will do for choosing whose words to show. */
  couldWrite(repository: string, login: string): Promise<boolean>;
  /** By numeric id, which outlasts a change of login. */
  profile(repository: string, id: string): Promise<{ login?: string; name?: string | null; email?: string | null }>;
  /** May be a minute old. */
  branchRules(repository: string, branch: string): Promise<BranchRules>;
}

export function connectGitHub(hub: Hub, settings: GitHubSettings): GitHub {
  const installations = createInstallations(hub, settings);
  const { app, access } = installations;
  const ownLogin = remember(hub.clock, DAY_MS, async () => `${(await app.apps.getAuthenticated()).data?.slug}[bot]`);

  async function canWrite(repository: string, username: string): Promise<boolean> {
    const { octokit, owner, repo } = await access(repository, "observe");
    const answer = await octokit.repos
      .getCollaboratorPermissionLevel({ owner, repo, username })
      .catch(orIfRefused("NOT_FOUND"));
    return ["admin", "write"].includes(answer?.data.permission ?? "none");
  }

  async function profile(repository: string, id: string) {
    const { octokit } = await access(repository, "observe");
    return (await octokit.users.getById({ account_id: Number(id) }).catch(orIfRefused("NOT_FOUND")))?.data ?? {};
  }

  return {
    ...installations,
    hub,
    settings,
    isOwn: async (account) => isBot(account) && account.login.toLowerCase() === (await ownLogin()).toLowerCase(),
    canWrite,
    couldWrite: remember(hub.clock, MINUTE_MS, canWrite),
    profile: remember(hub.clock, 5 * MINUTE_MS, profile),
    branchRules: remember(hub.clock, MINUTE_MS, (repository: string, branch: string) =>
      readBranchRules(installations, repository, branch),
    ),
  };
}
