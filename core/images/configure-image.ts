import { and, desc, eq, ne } from "drizzle-orm";
import type { z } from "zod";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { lockProject } from "../projects/find-project.ts";
import { KNOWN_SERVICES } from "../services/known-services.ts";
import { inChange } from "../store/change.ts";
import type { Transaction } from "../store/database.ts";
import { type Advisory, findAdvisories, loadAdvisories } from "./advisories.ts";
import { solve } from "./channel.ts";
import { findPackages } from "./find-packages.ts";
import { findFaults } from "./package-faults.ts";
import { type Reading, toSpec } from "./package-names.ts";
import { queueBuild } from "./queue-build.ts";
import { readServices, type serviceInput } from "./read-services.ts";
import { imageBuilds, type ResolvedPackage } from "./tables.ts";

function refuse(faults: string[]): void {
  if (faults.length > 0) throw new Refusal("BAD_REQUEST", `The image was not changed. ${faults.join(".\n")}.`);
}

async function solveOrExplain(hub: Hub, wanted: Map<string, Reading>, specs: string[]): Promise<ResolvedPackage[]> {
  const solution = await solve(hub, specs);
  if (Array.isArray(solution)) return solution;
  const broken: string[] = [];
  for (const [given, reading] of wanted) {
    const alone = await solve(hub, [toSpec(reading)]);
    if (!Array.isArray(alone)) broken.push(`${given} is broken, and cannot be installed: ${alone.problem}`);
  }
  refuse(broken);
  throw new Refusal(
    "BAD_REQUEST",
    `The image was not changed. These packages cannot be installed together: ${solution.problem}`,
  );
}

/** The builds that another project got for the same list, so that both share one layer. Asking again gets the newest. */
async function findShared(
  hub: Hub,
  projectId: string,
  specs: string[],
  advisories: Advisory[],
): Promise<ResolvedPackage[] | undefined> {
  const hadList = and(eq(imageBuilds.specs, specs), eq(imageBuilds.projectId, projectId));
  if (specs.length === 0 || (await hub.db.$count(imageBuilds, hadList)) > 0) return undefined;
  const [shared] = await hub.db
    .select({ resolved: imageBuilds.resolved })
    .from(imageBuilds)
    .where(and(eq(imageBuilds.specs, specs), ne(imageBuilds.status, "failed")))
    .orderBy(desc(imageBuilds.position))
    .limit(1);
  return shared?.resolved.some((build) => findAdvisories(advisories, build).length > 0) ? undefined : shared?.resolved;
}

/** Checks and resolves the whole list, and then starts a build of it, unless `check` refuses under the lock. */
export async function configureImage(
  hub: Hub,
  projectId: string,
  packages: string[],
  givenServices: z.infer<typeof serviceInput>[],
  check: (tx: Transaction) => Promise<void>,
): Promise<string> {
  const services = readServices(givenServices);
  const clients = services.flatMap(({ kind }) => (kind && KNOWN_SERVICES[kind].client) || []);
  const names = [...packages, ...services.flatMap((service) => service.package ?? [])];
  const [{ found, faults }, advisories] = await Promise.all([findPackages(hub, names, clients), loadAdvisories(hub)]);
  refuse(faults);

  const specs = [...new Set([...found.values()].map(toSpec))].sort();
  const resolved = (await findShared(hub, projectId, specs, advisories)) ?? (await solveOrExplain(hub, found, specs));
  refuse(findFaults(found, resolved, advisories));

  const majorOf = (given = "") => resolved.find(({ name }) => name === found.get(given)?.name)?.version.split(".")[0];
  const recipe = {
    packages,
    specs,
    resolved,
    services: services.map((service) => ({ ...service, major: majorOf(service.package) })),
  };
  return inChange(hub, async (change) => {
    await lockProject(change.tx, projectId);
    await check(change.tx);
    return queueBuild(change, projectId, recipe);
  });
}
