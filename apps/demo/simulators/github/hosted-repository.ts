import { checkActivity } from "./check-activity.ts";
import { discussionActivity } from "./discussion-activity.ts";
import { pullActivity } from "./pull-activity.ts";
import { SimulatedRepository } from "./repository.ts";
import type { Site } from "./site.ts";
import { createViews } from "./views.ts";

export type HostedRepository = ReturnType<typeof hostRepository>;

/** A repository, with all that can be done to it. */
export function hostRepository(site: Site, root: string, name: string, defaultBranch: string) {
  const repository = new SimulatedRepository(root, site.nextId(), name, defaultBranch);
  const pulls = pullActivity(site, repository);
  site.repositories.set(name.toLowerCase(), repository);
  return Object.assign(repository, {
    ...pulls,
    ...discussionActivity(site, repository),
    ...checkActivity(site, repository),
    onPush: pulls.noticePushes,
    views: createViews(site, repository),
    /** The former name goes on working, as it does on GitHub. */
    async rename(shortName: string): Promise<void> {
      const [owner, from] = repository.name.split("/");
      repository.name = `${owner}/${shortName}`;
      site.repositories.set(repository.name.toLowerCase(), repository);
      const changes = { repository: { name: { from } } };
      await site.emit(repository, "repository", "maintainer", { action: "renamed", changes });
    },
    async setInstalled(isInstalled: boolean): Promise<void> {
      repository.isInstalled = isInstalled;
      const action = isInstalled ? "added" : "removed";
      const listed = { [`repositories_${action}`]: [site.describeRepository(repository)] };
      await site.webhook.deliver("installation_repositories", { action, ...listed });
    },
  });
}
