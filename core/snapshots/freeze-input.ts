import { findSetup } from "../environments/versions.ts";
import { findRemote } from "../git/remote.ts";
import type { Hub } from "../hub.ts";
import { findImageState } from "../images/image-state.ts";
import type { Project } from "../projects/tables.ts";
import { findSnapshotSettings, selectedRepositories } from "./configure-snapshots.ts";
import type { SnapshotInput } from "./tables.ts";

/** What a snapshot would be made from right now. */
export async function freezeInput(hub: Hub, project: Project) {
  const [settings, { version, setup }, { image }] = await Promise.all([
    findSnapshotSettings(hub.db, project),
    findSetup(hub.db, project.id),
    findImageState(hub.db, project.id),
  ]);
  const sources = await Promise.all(
    selectedRepositories(project, settings).map(async (repository) => ({
      repository,
      mirror: await hub.mirrors.refresh(await findRemote(hub, repository, "read")),
    })),
  );
  const input: SnapshotInput = {
    repositories: sources.map(({ repository, mirror }) => {
      const branch = repository.baseBranch ?? mirror.defaultBranch ?? null;
      return { name: repository.name, branch, commit: mirror.branches.get(branch ?? "") ?? null };
    }),
    setupVersion: version,
    baseImage: hub.machines.baseImage,
    packages: image?.layer ?? null,
  };
  return { input, sources, setup, image };
}

export type FrozenInput = Awaited<ReturnType<typeof freezeInput>>;
