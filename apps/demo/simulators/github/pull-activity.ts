import type { PullRequest } from "./records.ts";
import type { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";
import { createViews } from "./views.ts";

export interface NewPull extends Partial<Pick<PullRequest, "base" | "title" | "body" | "draft" | "isFork">> {
  head: string;
  as?: string;
}

/** What happens to a repository's branches and pull requests. Each act sends the webhooks that GitHub would. */
export function pullActivity(site: Site, repository: SimulatedRepository) {
  const views = createViews(site, repository);
  let pushes = Promise.resolve();

  async function announce(pull: PullRequest, action: string, as: string, more = {}): Promise<void> {
    pull.updated_at = site.now();
    await site.emit(repository, "pull_request", as, {
      action,
      number: pull.number,
      pull_request: views.pull(pull),
      ...more,
    });
  }

  const pointRefAtHead = (pull: PullRequest) => repository.git("update-ref", `refs/pull/${pull.number}/head`, pull.sha);

  async function announcePushes(): Promise<void> {
    const before = repository.heads;
    const listing = await repository.git("for-each-ref", "--format=%(refname:strip=2) %(objectname)", "refs/heads");
    repository.heads = new Map(listing.split("\n").map((line) => line.split(" ") as [string, string]));
    for (const [branch, after] of repository.heads) {
      if (before.size === 0 || before.get(branch) === after) continue;
      await site.emit(repository, "push", "maintainer", { ref: `refs/heads/${branch}`, after });
      for (const pull of repository.pulls) {
        if (pull.state !== "open" || pull.head !== branch || pull.isFork) continue;
        pull.sha = after;
        await pointRefAtHead(pull);
        await announce(pull, "synchronize", "maintainer");
      }
    }
  }

  async function closePull(pull: PullRequest, as = "maintainer"): Promise<void> {
    pull.state = "closed";
    await announce(pull, "closed", as);
  }

  return {
    closePull,
    markReady: (pull: PullRequest) => announce(Object.assign(pull, { draft: false }), "ready_for_review", "maintainer"),
    dequeue: (pull: PullRequest, reason: string) =>
      announce(Object.assign(pull, { isQueued: false }), "dequeued", "github-merge-queue[bot]", { reason }),
    /** One at a time, so that each push is announced once. */
    noticePushes(): Promise<void> {
      pushes = pushes.then(announcePushes, announcePushes);
      return pushes;
    },
    async openPull({ as = "maintainer", ...given }: NewPull): Promise<PullRequest> {
      const sha = await repository.git("rev-parse", `refs/heads/${given.head}`);
      const usual = { title: "A change", body: "", draft: false, isFork: false, base: repository.defaultBranch };
      const number = repository.nextNumber;
      const pull: PullRequest = { ...usual, ...given, ...site.authored(as), number, sha, state: "open" };
      repository.pulls.push(pull);
      await pointRefAtHead(pull);
      if (pull.isFork) await repository.git("update-ref", "-d", `refs/heads/${pull.head}`);
      await announce(pull, "opened", as);
      return pull;
    },
    async mergePull(pull: PullRequest, method = "merge", as = "maintainer"): Promise<string> {
      const base = `refs/heads/${pull.base}`;
      const parents = ["-p", base, ...(method === "merge" ? ["-p", pull.sha] : [])];
      const tree = (await repository.mergedTree(pull)) ?? "";
      const commit = await repository.git("commit-tree", tree, ...parents, "-m", pull.title);
      await repository.git("update-ref", base, commit);
      pull.mergedBy = method;
      await closePull(pull, as);
      await repository.onPush();
      return commit;
    },
  };
}
