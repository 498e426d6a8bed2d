import { posix } from "node:path";
import { buffer } from "node:stream/consumers";
import { LRUCache } from "lru-cache";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { fromNow, HOUR_MS } from "../clock.ts";
import { gitEnvironment } from "../git/git-environment.ts";
import type { Mirror } from "../git/mirrors.ts";
import { findRemote } from "../git/remote.ts";
import type { Repository } from "../projects/tables.ts";
import { runProgram, startProgram, succeeded } from "../run-program.ts";
import type { Thread } from "../threads/tables.ts";
import { decodeFile, INSTRUCTION_FILES, type Shelf, tidy, toSkill } from "./shelf.ts";

const SKILL_FOLDERS = [".agents/skills", ".claude/skills", ".github/skills", "skills"];
const MAX_SKILLS = 100;
/** A Captain or a standing thread lives for months, and must see its instructions change. */
const KEPT_MS = HOUR_MS;

export interface RepositoryShelf extends Shelf {
  /** By folder, the instruction files below the top. Finding them takes a walk of the whole tree, which the prompt does not wait for. */
  nested: Promise<Map<string, string>>;
}

async function readFiles(env: NodeJS.ProcessEnv, commit: string, paths: string[]): Promise<(string | undefined)[]> {
  const git = startProgram(["git", "cat-file", "--batch", "--follow-symlinks"], { env });
  git.stdin.end(paths.map((path) => `${commit}:${path.replace(/[\r\n]/g, "")}\n`).join(""));
  const [output] = await Promise.all([buffer(git.stdout), succeeded(git)]);
  let at = 0;
  return paths.map((path) => {
    const endOfHeader = output.indexOf("\n", at);
    const [, kind, size] = /(\w+) (\d+)$/.exec(output.toString("utf8", at, endOfHeader)) ?? [];
    const content = output.subarray(endOfHeader + 1, endOfHeader + 1 + Number(size ?? 0));
    at = endOfHeader + 1 + (size === undefined ? 0 : content.length + 1);
    return kind === "blob" ? tidy(decodeFile(path, content)) : undefined;
  });
}

async function findNested(env: NodeJS.ProcessEnv, commit: string): Promise<Map<string, string>> {
  const find = `git ls-tree -rz --name-only "$1" | grep -zE '/(${INSTRUCTION_FILES.join("|")})$' || true`;
  const paths = (await runProgram(["sh", "-c", find, "sh", commit], { env })).split("\0").filter(Boolean);
  // Git lists AGENTS.md before CLAUDE.md, and the last entry for a folder wins.
  return new Map(paths.reverse().map((path) => [posix.dirname(path), path]));
}

async function openShelf(label: string, directory: string, commit: string): Promise<RepositoryShelf> {
  const env = gitEnvironment(directory);
  const list = async (...folders: string[]) =>
    (
      await runProgram(["git", "--literal-pathspecs", "ls-tree", "-rz", "--name-only", commit, "--", ...folders], {
        env,
      })
    )
      .split("\0")
      .filter(Boolean);
  const [top, inSkillFolders] = await Promise.all([readFiles(env, commit, INSTRUCTION_FILES), list(...SKILL_FOLDERS)]);
  const skillPaths = inSkillFolders.filter((path) => path.endsWith("/SKILL.md")).slice(0, MAX_SKILLS);
  const skillTexts = skillPaths.length > 0 ? await readFiles(env, commit, skillPaths) : [];
  return {
    label,
    instructions: top.find(Boolean),
    skills: skillPaths.map((path, index) => toSkill(path, skillTexts[index] ?? "")),
    nested: findNested(env, commit).catch(() => new Map()),
    read: async (path) => (await readFiles(env, commit, [path]))[0],
    list,
  };
}

const byCommit = new LRUCache<string, RepositoryShelf, () => Promise<RepositoryShelf>>({
  max: 500,
  fetchMethod: (_key, _stale, { context }) => context(),
});
/** A thread's next turns keep what one has read, which spares them a call to the remote and keeps the prompt's prefix. */
const byThread = new LRUCache<string, { shelf: RepositoryShelf; until: Date }>({ max: 20_000 });

/** By project and repository, for when the remote cannot be reached. */
const lastMirrors = new LRUCache<string, Mirror>({ max: 1000 });

async function shelfIn(
  { directory, branches, defaultBranch }: Mirror,
  thread: Thread,
  repository: Repository,
): Promise<RepositoryShelf | undefined> {
  // Code that is under review, or an outsider's, must not instruct the agent that looks at it.
  const ownBranch =
    thread.trust === "ordinary" && thread.checkout?.repository === repository.name ? thread.checkout.branch : undefined;
  const commit = branches.get(ownBranch ?? "") ?? branches.get(repository.baseBranch ?? defaultBranch ?? "");
  if (!commit) return undefined;
  return byCommit.forceFetch(`${directory} ${repository.name} ${commit}`, {
    context: () => openShelf(repository.name, directory, commit),
  });
}

/** Reads from the mirror, so the model need not wait for a machine. Nothing if the repository is empty. */
export async function openRepositoryShelf(
  { hub, thread, beganAt }: TurnSetting,
  repository: Repository,
): Promise<RepositoryShelf | undefined> {
  const threadKey = `${thread.id} ${repository.name}`;
  const projectKey = `${thread.projectId} ${repository.name} ${repository.url}`;
  const known = byThread.get(threadKey);
  if (known && known.until > hub.clock.now()) return known.shelf;
  try {
    const mirror = await hub.mirrors.refresh(await findRemote(hub, repository, "read"), beganAt);
    lastMirrors.set(projectKey, mirror);
    const shelf = await shelfIn(mirror, thread, repository);
    if (shelf) byThread.set(threadKey, { shelf, until: fromNow(hub.clock, KEPT_MS) });
    return shelf;
  } catch (error) {
    const last = lastMirrors.get(projectKey);
    const shelf = known?.shelf ?? (last && (await shelfIn(last, thread, repository)));
    if (!shelf) throw error;
    return shelf;
  }
}
