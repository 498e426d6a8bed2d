import { setTimeout as delay } from "node:timers/promises";
import { listExternalIds } from "../../core/access/people.ts";
import type { User } from "../../core/access/tables.ts";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { isMissing, Refusal, RetryLater } from "../../core/errors.ts";
import type { CodeHost, PullRequestDraft } from "../../core/git/code-host.ts";
import { PLATFORM } from "../../handlers/github/address.ts";
import { type PullObject, pullObject, toSeenPull } from "../../handlers/github/objects.ts";
import type { GitHub } from "./connection.ts";
import { mergePull } from "./merge.ts";
import { readPull } from "./read-pull.ts";
import { remember } from "./remember.ts";

const MAX_ATTEMPTS = 4;

/** For calls that an agent is waiting on, and that look before they write. */
async function withRetries<Result>(call: () => Promise<Result>): Promise<Result> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      const pauseMs = error instanceof RetryLater ? error.delayMs : (attempt * SECOND_MS) / 2;
      if (error instanceof Refusal || attempt === MAX_ATTEMPTS || pauseMs > MINUTE_MS) throw error;
      await delay(pauseMs);
    }
  }
}

async function findOpen(github: GitHub, repository: string, branch: string): Promise<PullObject | undefined> {
  const { octokit, owner, repo } = await github.access(repository, "pull_requests");
  const { data: open } = await octokit.pulls.list({ owner, repo, state: "open", head: `${owner}:${branch}` });
  return open.map((pull) => pullObject.parse(pull)).find((pull) => pull.head.ref === branch);
}

async function openOrUpdate(github: GitHub, { repository, head, base, title, body, draft }: PullRequestDraft) {
  const { octokit, owner, repo } = await github.access(repository, "pull_requests");
  const existing = await findOpen(github, repository, head);
  if (existing && (existing.title !== title || existing.body !== body)) {
    await octokit.pulls.update({ owner, repo, pull_number: existing.number, title, body });
  }
  const pull =
    existing ?? pullObject.parse((await octokit.pulls.create({ owner, repo, head, base, title, body, draft })).data);
  return { pull: toSeenPull(repository, { ...pull, title }, github.hub.clock.now()), isNew: !existing };
}

async function hasWriteAccess(github: GitHub, repository: string, user: User): Promise<boolean> {
  for (const externalId of await listExternalIds(github.hub.db, user.id, PLATFORM)) {
    const { login } = await github.profile(repository, externalId);
    if (login && (await github.canWrite(repository, login))) return true;
  }
  return false;
}

export function createCodeHost(github: GitHub): CodeHost {
  const { clock } = github.hub;
  const describe = remember(clock, HOUR_MS, async (repository: string, _currentName: string) => {
    const { octokit, owner, repo } = await github.access(repository, "read");
    return (await octokit.repos.get({ owner, repo })).data;
  });
  return {
    remote: (repository, purpose) =>
      withRetries(async () => {
        const { token, owner, repo } = await github.access(repository, purpose);
        return {
          url: (await describe(repository, `${owner}/${repo}`)).clone_url,
          mayRedirect: true,
          credentials: `x-access-token:${token}`,
        };
      }),
    repositoryBytes: (repository) => withRetries(async () => (await describe(repository, "")).size * 1024),
    isProtected: (repository, branch) =>
      withRetries(async () => {
        const { octokit, owner, repo } = await github.access(repository, "read");
        return (await octokit.repos.getBranch({ owner, repo, branch })).data.protected;
      }).catch((error) => (isMissing(error) ? false : Promise.reject(error))),
    hasWriteAccess: (repository, user) => withRetries(() => hasWriteAccess(github, repository, user)),
    openPullRequest: (draft) => withRetries(() => openOrUpdate(github, draft)),
    readPullRequest: (repository, number) => withRetries(() => readPull(github, { repository, number })),
    findOpenPullRequest: (repository, branch) =>
      withRetries(() => findOpen(github, repository, branch)).then(
        (pull) => pull && toSeenPull(repository, pull, clock.now()),
      ),
    merge: (pull) => withRetries(() => mergePull(github, pull)),
  };
}
