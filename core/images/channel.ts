import { glob, mkdtempDisposable, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { findProgram } from "../../bin/programs.mjs";
import { MINUTE_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { programEnvironment, startProgram, succeeded } from "../run-program.ts";
import { compareVersions } from "./package-names.ts";
import type { ResolvedPackage } from "./tables.ts";

// On the host micromamba only looks up, solves and downloads. Nothing of a package's own runs here.

const TIMEOUT_MS = 30 * MINUTE_MS;
/** The oldest that a base image has. */
const GLIBC_VERSION = "2.36";
const PASSED_ON =
  /^(HOME|XDG_CACHE_HOME|(https?|no)_proxy|SSL_CERT_(FILE|DIR)|CURL_CA_BUNDLE|CONDARC|MAMBA_ROOT_PREFIX)$/i;

const listed = z.object({
  name: z.string(),
  version: z.string(),
  build: z.string(),
  license: z.string().catch(""),
  url: z.string(),
  sha256: z.string().catch(""),
});
const answer = z.object({
  success: z.boolean().optional(),
  log_history: z.array(z.object({ level: z.string(), message: z.string() })).default([]),
  solver_problems: z.array(z.string()).optional(),
  result: z.object({ pkgs: z.array(listed) }).optional(),
  actions: z.object({ LINK: z.array(listed).default([]) }).optional(),
});

export function requireMicromamba(): string {
  const path = findProgram("micromamba");
  if (path) return path;
  throw new Refusal("CONFLICT", "Workspace packages need micromamba on the hub's PATH, and it is not there.");
}

async function ask(args: string[], variables: Record<string, string> = {}, signal?: AbortSignal) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => PASSED_ON.test(name)));
  const env = { ...inherited, ...programEnvironment, CONDA_OVERRIDE_GLIBC: GLIBC_VERSION, ...variables };
  const child = startProgram([requireMicromamba(), ...args, "--json"], { env, signal, timeout: TIMEOUT_MS });
  child.stdin.end();
  const [output, failure] = await Promise.all([text(child.stdout), succeeded(child).catch((error: Error) => error)]);
  const parsed = answer.parse(output.startsWith("{") ? JSON.parse(output) : {});
  const complaint = parsed.log_history.find(({ level }) => level === "error" || level === "critical")?.message;
  if (failure && !parsed.solver_problems)
    throw new Refusal("CONFLICT", `The package channel failed: ${complaint ?? failure.message}`);
  return { ...parsed, complaint };
}

const inChannel = (hub: Hub): string[] => ["--override-channels", "--channel", hub.config.ROUSE_PACKAGE_CHANNEL];

/** The builds of each package that matches, newest first. A pattern is a name, in which * stands for anything. */
export async function searchChannel(hub: Hub, patterns: string[]): Promise<Map<string, ResolvedPackage[]>> {
  const { result } = patterns.length > 0 ? await ask(["search", ...patterns, ...inChannel(hub)]) : {};
  const builds = (result?.pkgs ?? []).sort((left, right) => compareVersions(right.version, left.version));
  return Map.groupBy(builds, ({ name }) => name);
}

/** The exact builds that satisfy `specs`, in the order of installation, or why there are none. */
export async function solve(hub: Hub, specs: string[]): Promise<ResolvedPackage[] | { problem: string }> {
  if (specs.length === 0) return [];
  await using folder = await mkdtempDisposable(join(tmpdir(), "rouse-solve-"));
  const solved = await ask([
    "create",
    ...specs,
    "--dry-run",
    "--yes",
    "--prefix",
    join(folder.path, "unused"),
    ...inChannel(hub),
  ]);
  return solved.actions?.LINK ?? { problem: solved.complaint ?? solved.solver_problems?.join("\n") ?? "No solution" };
}

/** A list of packages that micromamba installs as it stands, with no index and no solving. */
export function explicitList(packages: ResolvedPackage[], locate = ({ url }: ResolvedPackage) => url): string {
  return ["@EXPLICIT", ...packages.map((build) => `${locate(build)}${build.sha256 && `#${build.sha256}`}`), ""].join(
    "\n",
  );
}

export const archiveName = ({ url }: ResolvedPackage): string => decodeURIComponent(basename(url));

/** Downloads the archives into `folder`, checks their hashes, and gives their paths. */
export async function download(packages: ResolvedPackage[], folder: string, signal: AbortSignal): Promise<string[]> {
  const list = join(folder, "list.txt");
  await writeFile(list, explicitList(packages));
  const args = ["create", "--download-only", "--yes", "--prefix", join(folder, "unused"), "--file", list];
  await ask(args, { CONDA_PKGS_DIRS: join(folder, "archives") }, signal);
  const names = new Set(packages.map(archiveName));
  const unpacked = new Set([...names].map((name) => name.replace(/\.(conda|tar\.bz2)$/, "")));
  const found = await Array.fromAsync(
    glob("archives/**/*.{conda,bz2}", { cwd: folder, exclude: (path) => unpacked.has(basename(path)) }),
  );
  return found.filter((path) => names.has(basename(path))).map((path) => join(folder, path));
}
