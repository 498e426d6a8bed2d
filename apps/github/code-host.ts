import { setTimeout as delay } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { HOUR_MS, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal, RetryLater } from "../../core/errors.ts";
import type { CodeHost, OpenedPullRequest, PullRequestDraft } from "../../core/git/code-host.ts";
import { isMissing } from "./errors.ts";
import type { Installations } from "./installations.ts";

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

async function openOrUpdate(
  installations: Installations,
  { repository, head, base, title, body, draft }: PullRequestDraft,
): Promise<OpenedPullRequest> {
  const { octokit, owner, repo } = await installations(repository, "pull_requests");
  const { data: open } = await octokit.pulls.list({ owner, repo, state: "open", head: `${owner}:${head}` });
  const existing = open.find((pull) => pull.head.ref === head);
  if (existing && (existing.title !== title || (existing.body ?? "") !== body)) {
    await octokit.pulls.update({ owner, repo, pull_number: existing.number, title, body });
  }
  const pull = existing ?? (await octokit.pulls.create({ owner, repo, head, base, title, body, draft })).data;
  return { number: pull.number, url: pull.html_url, isNew: !existing };
}

export function createCodeHost(installations: Installations): CodeHost {
  const cloneUrls = new LRUCache<string, string>({
    max: 5000,
    ttl: HOUR_MS,
    async fetchMethod(repository) {
      const { octokit, owner, repo } = await installations(repository, "read");
      return (await octokit.repos.get({ owner, repo })).data.clone_url;
    },
  });
  return {
    remote: (repository, access) =>
      withRetries(async () => {
        const [url, { token }] = await Promise.all([
          cloneUrls.forceFetch(repository),
          installations(repository, access),
        ]);
        return { url, credentials: `x-access-token:${token}` };
      }),
    isProtected: (repository, branch) =>
      withRetries(async () => {
        const { octokit, owner, repo } = await installations(repository, "read");
        return (await octokit.repos.getBranch({ owner, repo, branch })).data.protected;
      }).catch((error) => (isMissing(error) ? false : Promise.reject(error))),
    openPullRequest: (draft) => withRetries(() => openOrUpdate(installations, draft)),
  };
}
