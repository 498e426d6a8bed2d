import { hash } from "node:crypto";
import { mkdirSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LRUCache } from "lru-cache";
import { runProgram } from "../run-program.ts";
import type { Remote } from "./code-host.ts";
import { gitEnvironment } from "./git-environment.ts";

/** A bare copy of a repository, as its remote was a moment ago. */
export interface Mirror {
  directory: string;
  /** Unknown while the repository is empty. */
  defaultBranch: string | undefined;
  /** Commits by branch name. */
  branches: Map<string, string>;
}

export interface Mirrors {
  /**
   * Asks the remote, with the caller's credentials, and fetches only if a ref has moved. A look that began at `since`
   * or later, by `performance.now()`, will do in place of a new one.
   */
  refresh(remote: Remote, since?: number): Promise<Mirror>;
  /** Adds refs that a refresh leaves out, such as a pull request's head, to a mirror that has been refreshed. */
  fetchRefs(mirror: Mirror, remote: Remote, refs: string[]): Promise<void>;
}

const FETCH = `set -e
[ -e "$GIT_DIR/HEAD" ] || git init --quiet --bare --template= --initial-branch=main
# Only the holder of the mirror's lock writes refs, so any other lock was left by a crash.
find "$GIT_DIR/refs" "$GIT_DIR"/*.lock -name '*.lock' -delete 2>/dev/null || true
git fetch --quiet --prune --no-write-fetch-head -- "$1" '+refs/heads/*:refs/heads/*' '+refs/tags/*:refs/tags/*'
[ -z "$2" ] || git symbolic-ref HEAD "refs/heads/$2"`;

async function update(directory: string, remote: Remote): Promise<Mirror> {
  const env = gitEnvironment(directory, remote);
  const listingPath = join(directory, "rouse-listing");
  const [listing, lastListing] = await Promise.all([
    runProgram(["git", "ls-remote", "--symref", "--", remote.url, "HEAD", "refs/heads/*", "refs/tags/*"], { env }),
    readFile(listingPath, "utf8").catch(() => undefined),
  ]);
  const defaultBranch = /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1];
  if (listing !== lastListing) {
    await runProgram(
      ["flock", "--close", `${directory}.lock`, "sh", "-c", FETCH, "sh", remote.url, defaultBranch ?? ""],
      { env },
    );
    await writeFile(listingPath, listing);
  }
  const heads = listing.matchAll(/^([0-9a-f]+)\trefs\/heads\/(.+)$/gm);
  return { directory, defaultBranch, branches: new Map(heads.map(([, commit = "", name = ""]) => [name, commit])) };
}

async function fetchRefs({ directory }: Mirror, remote: Remote, refs: string[]): Promise<void> {
  const fetch = ["git", "fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--", remote.url];
  await runProgram(["flock", "--close", `${directory}.lock`, ...fetch, ...refs.map((ref) => `+${ref}:${ref}`)], {
    env: gitEnvironment(directory, remote),
  });
}

export function createMirrors(dataDirectory: string): Mirrors {
  const root = join(dataDirectory, "mirrors");
  mkdirSync(root, { recursive: true, mode: 0o700 });
  const latest = new LRUCache<string, { beganAt: number; mirror: Promise<Mirror> }>({ max: 1000 });

  async function refresh(remote: Remote, since = performance.now()): Promise<Mirror> {
    const key = `${remote.url} ${remote.credentials}`;
    // One look at a time: all who come too late for it share the next.
    for (let look = latest.get(key); ; look = latest.get(key)) {
      if (look && look.beganAt >= since) return look.mirror;
      await look?.mirror.catch(() => {});
      if (latest.get(key) !== look) continue;
      const beganAt = performance.now();
      latest.set(key, { beganAt, mirror: update(join(root, hash("sha256", remote.url).slice(0, 32)), remote) });
    }
  }

  return { refresh, fetchRefs };
}
