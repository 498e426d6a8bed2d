import { diffChars } from "diff";
import type { Hub } from "../hub.ts";
import { searchChannel } from "./channel.ts";
import { isWithin, type Reading, readPackageName } from "./package-names.ts";

const SUGGESTIONS = 5;
const SHOWN_VERSIONS = 12;
/** A typo seldom falls on both ends of a name. */
const END_LETTERS = 3;

function distance(left: string, right: string): number {
  return diffChars(left, right).reduce((sum, { added, removed, count }) => sum + (added || removed ? count : 0), 0);
}

const nearestFirst = (names: Iterable<string>, wanted: string): string[] =>
  [...names]
    .map((name) => ({ name, edits: distance(wanted, name) }))
    .sort((left, right) => left.edits - right.edits)
    .map(({ name }) => name);

/** The newest of each line of releases: 17.10 stands for all of 17, and 3.12.4 for all of 3.12. */
function mainVersions(builds: { version: string }[]): string[] {
  const lineOf = (version: string) => /^(?:[0-3]\.)?\d+/.exec(version)?.[0];
  const lines = Map.groupBy(builds, ({ version }) => lineOf(version));
  return [...lines.values()].flatMap(([newest]) => newest?.version ?? []).slice(0, SHOWN_VERSIONS);
}

export async function searchPackages(hub: Hub, query: string, limit: number) {
  const wanted = readPackageName(query).at(-1)?.name ?? query;
  const found = await searchChannel(hub, [`*${wanted.replace(/-server$/, "")}*`]);
  return nearestFirst(found.keys(), wanted)
    .slice(0, limit)
    .map((name) => ({
      name,
      versions: mainVersions(found.get(name) ?? []),
      license: found.get(name)?.[0]?.license ?? "",
    }));
}

async function describeUnlisted(hub: Hub, given: string): Promise<string> {
  const wanted = readPackageName(given).at(-1)?.name ?? given;
  const alike = await searchChannel(hub, [`${wanted.slice(0, END_LETTERS)}*`, `*${wanted.slice(-END_LETTERS)}`]);
  const near = nearestFirst(alike.keys(), wanted).filter((name) => distance(wanted, name) <= wanted.length * 0.7);
  return `${given} is not listed${near.length > 0 ? ` (near names: ${near.slice(0, SUGGESTIONS).join(", ")})` : ""}`;
}

/** What each name means in the channel, and a fault for each that means nothing. `optional` ones may be missing. */
export async function findPackages(
  hub: Hub,
  names: string[],
  optional: string[],
): Promise<{ found: Map<string, Reading>; faults: string[] }> {
  const all = [...new Set([...names, ...optional])];
  const listed = await searchChannel(hub, [...new Set(all.flatMap(readPackageName).map(({ name }) => name))]);
  const found = new Map<string, Reading>();
  const faults: string[] = [];
  for (const given of all) {
    const reading = readPackageName(given).find(({ name }) => listed.has(name));
    const builds = listed.get(reading?.name ?? "") ?? [];
    if (reading && builds.some(({ version }) => isWithin(version, reading.version))) found.set(given, reading);
    else if (!names.includes(given)) continue;
    else if (reading)
      faults.push(`${given} is not listed: ${reading.name} comes in ${mainVersions(builds).join(", ")}`);
    else faults.push(faults.length < SUGGESTIONS ? await describeUnlisted(hub, given) : `${given} is not listed`);
  }
  return { found, faults };
}
