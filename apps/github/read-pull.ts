import type { SeenPull } from "../../core/git/code-host.ts";
import type { PullName } from "../../core/pull-requests/names.ts";
import { pullObject, toSeenPull } from "../../handlers/github/objects.ts";
import type { GitHub } from "./connection.ts";

export async function fetchPull(github: GitHub, { repository, number }: PullName) {
  const { octokit, owner, repo } = await github.access(repository, "observe");
  const { data } = await octokit.pulls.get({ owner, repo, pull_number: number });
  return { data, seen: toSeenPull(repository, pullObject.parse(data), github.hub.clock.now()) };
}

export const readPull = async (github: GitHub, name: PullName): Promise<SeenPull> =>
  (await fetchPull(github, name)).seen;
