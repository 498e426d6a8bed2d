import { eq } from "drizzle-orm";
import { HOUR_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { lockProject } from "../projects/find-project.ts";
import { inChange } from "../store/change.ts";
import type { Job } from "../store/jobs.ts";
import { seldom } from "../store/seldom.ts";
import { type Advisory, findAdvisories, loadAdvisories } from "./advisories.ts";
import { searchChannel, solve } from "./channel.ts";
import { findImageState } from "./image-state.ts";
import { compareVersions } from "./package-names.ts";
import { queueBuild } from "./queue-build.ts";
import { type ImageBuild, imageBuilds, type ResolvedPackage } from "./tables.ts";

const exactly = ({ name, version, build }: ResolvedPackage): string => `${name}=${version}=${build}`;

/** The image's packages with the fixed releases in place, and as little else changed as will solve. */
async function resolveFixes(
  hub: Hub,
  { resolved }: ImageBuild,
  fixes: Map<string, string>,
): Promise<ResolvedPackage[] | undefined> {
  const listed = await searchChannel(hub, [...fixes.keys()]);
  const upgrades = [...fixes].flatMap(([name, fixed]) => {
    const release = listed.get(name)?.findLast(({ version }) => compareVersions(version, fixed) >= 0);
    return release ? [{ name, spec: `${name}==${release.version}` }] : [];
  });
  if (upgrades.length === 0) return undefined;
  const replaced = resolved.filter(({ name }) => upgrades.some((upgrade) => upgrade.name === name));
  const others = resolved.filter((build) => !replaced.includes(build));
  // Packages of one release, such as postgresql and libpq, can only move together.
  const unrelated = others.filter(({ version }) => !replaced.some((build) => build.version === version));
  const loosely = ({ name, version }: ResolvedPackage) => `${name}=${version.split(".")[0]}`;
  const related = others.filter((build) => !unrelated.includes(build));
  for (const pins of [others.map(exactly), [...unrelated.map(exactly), ...related.map(loosely)], others.map(loosely)]) {
    const solution = await solve(hub, [...upgrades.map(({ spec }) => spec), ...pins]);
    if (Array.isArray(solution)) return solution;
  }
  return undefined;
}

async function rebuildIfFixed(hub: Hub, image: ImageBuild, advisories: Advisory[]): Promise<void> {
  const findings = image.resolved
    .flatMap((build) =>
      findAdvisories(advisories, build).flatMap(({ id, fixed }) => (fixed ? [{ id, name: build.name, fixed }] : [])),
    )
    .sort((left, right) => compareVersions(left.fixed, right.fixed));
  if (findings.length === 0) return;
  const reason = findings.map(({ id, name, fixed }) => `${id} is fixed in ${name} ${fixed}`).join("; ");
  const resolved = await resolveFixes(hub, image, new Map(findings.map(({ name, fixed }) => [name, fixed])));
  if (!resolved)
    return hub.log.warn({ projectId: image.projectId }, `${reason}, but the channel cannot install that yet`);

  await inChange(hub, async (change) => {
    await lockProject(change.tx, image.projectId);
    const { current, latest } = await findImageState(change.tx, image.projectId);
    // A build that is under way is looked at next time. A rebuild that failed is left to images.configure.
    const isSettled = latest?.status === "ready" || (latest?.status === "failed" && latest.reason !== reason);
    if (current?.id === image.id && isSettled)
      await queueBuild(change, image.projectId, { ...image, resolved }, reason);
  });
}

/** Each hour, rebuilds every image that holds a package for which an advisory names a fixed release. */
export const advisoriesJob: Job = {
  queue: "image-advisories",
  concurrency: 1,
  async run(hub) {
    const advisories = await loadAdvisories(hub);
    for (const image of await hub.db.select().from(imageBuilds).where(eq(imageBuilds.status, "ready")))
      await rebuildIfFixed(hub, image, advisories).catch((err) =>
        hub.log.warn({ err, projectId: image.projectId }, "An image could not be checked against the advisories"),
      );
  },
  findDue: seldom(HOUR_MS, async (hub) => (hub.config.ROUSE_ADVISORIES ? [{ id: "all", version: 0 }] : [])),
};
