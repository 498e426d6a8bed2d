import { glob, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { MINUTE_MS } from "../clock.ts";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { compareVersions } from "./package-names.ts";

const event = z.object({ introduced: z.string(), fixed: z.string(), last_affected: z.string() }).partial();
const affected = z.object({
  package: z.object({ ecosystem: z.string().default("conda"), name: z.string() }).optional(),
  ranges: z.array(z.object({ type: z.string(), events: z.array(event) })).default([]),
  versions: z.array(z.string()).default([]),
});
const advisory = z.object({
  id: z.string(),
  summary: z.string().optional(),
  withdrawn: z.string().optional(),
  affected: z.array(affected).default([]),
});
const advisoryFile = z.union([
  z.array(advisory),
  advisory.transform((one) => [one]),
  z.object({ vulns: z.array(advisory) }).transform(({ vulns }) => vulns),
]);

export type Advisory = z.infer<typeof advisory>;

export interface Finding {
  id: string;
  summary?: string;
  /** The release that mends it, if the advisory names one. */
  fixed?: string;
}

async function readSource(source: string): Promise<Uint8Array[]> {
  if (/^https?:\/\//.test(source)) {
    const response = await fetch(source, { signal: AbortSignal.timeout(MINUTE_MS) });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return [await response.bytes()];
  }
  if (!(await stat(source)).isDirectory()) return [await readFile(source)];
  return Array.fromAsync(glob("**/*.json", { cwd: source }), (name) => readFile(join(source, name)));
}

/** The operator's advisories, in OSV format. If they cannot be read, no package passes for safe. */
export async function loadAdvisories(hub: Hub): Promise<Advisory[]> {
  const source = hub.config.ROUSE_ADVISORIES;
  try {
    const files = source ? await readSource(source) : [];
    return files.flatMap((bytes) => advisoryFile.parse(JSON.parse(new TextDecoder().decode(bytes))));
  } catch (error) {
    const cause = error instanceof z.ZodError ? "it is not in OSV format" : describeError(error);
    throw new Refusal("CONFLICT", `The advisory list in ROUSE_ADVISORIES cannot be read: ${cause}`);
  }
}

/** Walks a range's events in version order, as the OSV schema describes. */
function judgeRange(events: z.infer<typeof event>[], version: string): { fixed?: string } | undefined {
  const at = (step: z.infer<typeof event>) => step.introduced ?? step.fixed ?? step.last_affected ?? "";
  const ordered = events.filter(at).sort((left, right) => compareVersions(at(left), at(right)));
  const isPassed = (step: z.infer<typeof event>) => compareVersions(version, at(step)) >= (step.last_affected ? 1 : 0);
  return ordered.findLast(isPassed)?.introduced ? { fixed: ordered.find((step) => !isPassed(step))?.fixed } : undefined;
}

/** Another ecosystem's package of the same name, such as npm's redis, is another program. */
export function findAdvisories(
  advisories: Advisory[],
  { name, version }: { name: string; version: string },
): Finding[] {
  return advisories.flatMap(({ id, summary, withdrawn, affected }) => {
    const entries = affected.filter(
      (entry) => !withdrawn && entry.package?.name === name && /conda/i.test(entry.package.ecosystem),
    );
    const ranges = entries.flatMap((entry) => entry.ranges).filter(({ type }) => type !== "GIT");
    const hit = ranges.map(({ events }) => judgeRange(events, version)).find(Boolean);
    return hit || entries.some(({ versions }) => versions.includes(version))
      ? [{ id, summary, fixed: hit?.fixed }]
      : [];
  });
}
