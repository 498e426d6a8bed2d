import { KNOWN_SERVICES } from "../services/known-services.ts";
import { type Advisory, findAdvisories } from "./advisories.ts";
import type { Reading } from "./package-names.ts";
import type { ResolvedPackage } from "./tables.ts";

const UNFREE_LICENSE =
  /proprietary|commercial|unfree|non-?free|EULA|End-User|NVIDIA|Intel.*Software|BUSL|Business.Source|Elastic|SSPL|RSAL|-NC\b|Commons.Clause/i;

/** One free choice is enough. Redis and MongoDB forbid only offering them as a service, and are let through by name. */
export function isUnfree({ name, license }: Pick<ResolvedPackage, "name" | "license">): boolean {
  const isKnownService = Object.values(KNOWN_SERVICES).some((service) => service.package === name);
  return !isKnownService && license.split(" OR ").every((choice) => UNFREE_LICENSE.test(choice));
}

/** Why any of the packages that were asked for may not be installed. */
export function findFaults(
  wanted: Map<string, Reading>,
  resolved: ResolvedPackage[],
  advisories: Advisory[],
): string[] {
  return [...wanted].flatMap(([given, { name }]) => {
    const build = resolved.find((candidate) => candidate.name === name);
    if (!build) return [];
    const insecure = findAdvisories(advisories, build).map(
      ({ id, summary, fixed }) =>
        `${given} is insecure: ${id}${summary ? ` (${summary})` : ""} affects ${build.version}, ${fixed ? `and is fixed in ${fixed}` : "and names no fix"}`,
    );
    return isUnfree(build) ? [`${given} has an unfree licence (${build.license})`] : insecure;
  });
}
