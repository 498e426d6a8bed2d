import { posix } from "node:path";
import { Refusal } from "../errors.ts";
import { MACHINE_USER } from "../machines/driver.ts";
import { resolvePath } from "../machines/files.ts";

export const MAX_CACHE_PATHS = 50;

/** Where the usual tools keep what they download, and none of their configuration. */
export const USUAL_CACHE_PATHS = [
  ".npm",
  ".local/share/pnpm/store",
  ".cache/pnpm",
  ".cache/yarn",
  ".yarn/berry/cache",
  ".cache/pip",
  ".cache/uv",
  ".cargo/registry",
  ".cargo/git",
  "go/pkg/mod",
  ".gradle/caches",
  ".gradle/wrapper",
  ".m2/repository",
  "Android/Sdk",
];

const RESERVED_PATHS: Record<string, string> = {
  ".config/git": "the hub's own",
  ...Object.fromEntries(
    [".config", ".local/share", ".cache", ".local/state"].map((parent) => [`${parent}/opencode`, "reserved"]),
  ),
};

const overlap = (left: string, right: string): boolean =>
  `${left}/`.startsWith(`${right}/`) || `${right}/`.startsWith(`${left}/`);

export const inHome = (path: string): string => `${MACHINE_USER.home}/${path}`;
export const fromHome = (path: string): string => posix.relative(MACHINE_USER.home, path);

/** Checks paths as people write them (`~/.npm/`, `.npm`), and gives them relative to home. */
export function toCachePaths(given: string[]): string[] {
  const paths: string[] = [];
  for (const written of given) {
    const path = fromHome(resolvePath(MACHINE_USER.home, written.trim().replace(/^\$(HOME|\{HOME\})(?=\/|$)/, "~")));
    const reserved = Object.keys(RESERVED_PATHS).find((other) => overlap(path, other));
    const listed = paths.find((other) => overlap(path, other));
    const table: [applies: unknown, fault: string][] = [
      [/^(\.\.(\/|$)|~|$)/.test(path), "is not a directory under home"],
      [/[\p{Cc}\\*?]/u.test(path), "has a wildcard, a backslash or a control character"],
      [reserved, `overlaps ${reserved}, which is ${RESERVED_PATHS[reserved ?? ""]}`],
      [listed, `overlaps ${listed}, which is listed too`],
    ];
    const fault = table.find(([applies]) => applies)?.[1];
    if (fault) throw new Refusal("BAD_REQUEST", `The tool cache path ${JSON.stringify(written)} ${fault}.`);
    paths.push(path);
  }
  return paths;
}
