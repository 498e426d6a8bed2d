import type { Hub } from "../hub.ts";
import { notePush } from "../pull-requests/ownership.ts";
import { runProgram, startProgram, succeeded } from "../run-program.ts";
import { areOwnCommits, dropClaim, saveClaim } from "./branch-claims.ts";
import { endFirstPush, noteFirstPush } from "./first-pushes.ts";
import type { GitAccess } from "./git-access.ts";
import { gitEnvironment } from "./git-environment.ts";
import { refusePush } from "./push-rules.ts";
import { BRANCH_PREFIX, findRefFacts } from "./ref-facts.ts";
import { findRemote } from "./remote.ts";

export interface RefUpdate {
  ref: string;
  /** Unset for a new ref. */
  from: string | undefined;
  /** Unset for a deletion. */
  to: string | undefined;
}

/** The variables that make git see the pushed objects on top of the mirror's. */
export type Quarantine = Record<string, string>;

async function containsSecret({ masker }: GitAccess, env: NodeJS.ProcessEnv, commit: string): Promise<boolean> {
  const listObjects =
    'set -o pipefail; git rev-list --objects --no-object-names "$1" --not --branches --tags | git cat-file --batch';
  const objects = startProgram(["bash", "--norc", "-c", listObjects, "bash", commit], { env });
  const finished = succeeded(objects);
  finished.catch(() => {});
  if (await masker.isFoundIn(objects.stdout.setEncoding("utf8"))) return true;
  await finished;
  return false;
}

/** Sends one ref's update upstream if the rules allow it, and otherwise throws the reason. */
export async function forwardPush(
  hub: Hub,
  access: GitAccess,
  quarantine: Quarantine,
  { ref, from, to }: RefUpdate,
): Promise<void> {
  const { thread, repository, mirror } = access;
  const env = { ...gitEnvironment(mirror.directory), ...quarantine };
  const listCommits = async (...range: string[]) =>
    (await runProgram(["git", "rev-list", ...range], { env })).split("\n").filter(Boolean);
  const isBranch = ref.startsWith(BRANCH_PREFIX);
  const name = ref.slice(BRANCH_PREFIX.length);
  // The lease below covers what happens upstream; this covers a client that names another starting point.
  if (isBranch && from !== mirror.branches.get(name)) throw new Error("the branch has moved: fetch first");

  const [{ facts, claim }, dropped, brought, hasSecret] = await Promise.all([
    findRefFacts(hub, access, ref),
    isBranch && from ? listCommits(from, "--not", ...(to ? [to] : []), `--exclude=${name}`, "--branches") : [],
    isBranch && to ? listCommits(to, "--not", "--branches") : [],
    isBranch && to !== undefined && containsSecret(access, env, to),
  ]);
  const refusal = refusePush({
    ...facts,
    isDeletion: to === undefined,
    dropsOthersCommits: !(await areOwnCommits(hub.db, thread, repository.name, dropped)),
    containsSecret: hasSecret || access.masker.mask(ref) !== ref,
  });
  if (refusal) throw new Error(refusal);

  // Recorded first: after a crash, what reached the remote must still be this thread's.
  const threadId = claim?.threadId ?? thread.id;
  const branch = { threadId, repository: repository.name, name, commits: brought };
  const first = !claim && to ? { ...branch, head: to } : undefined;
  await (first ? noteFirstPush(hub.db, first) : saveClaim(hub.db, { ...branch, isCreator: true }));
  const remote = await findRemote(hub, repository, "write");
  const push = [
    "git",
    "push",
    "--quiet",
    `--force-with-lease=${ref}:${from ?? ""}`,
    "--",
    remote.url,
    `${to ?? ""}:${ref}`,
  ];
  try {
    await runProgram(push, { env: { ...gitEnvironment(mirror.directory, remote), ...quarantine } });
  } catch (error) {
    const now = (await hub.mirrors.refresh(remote)).branches.get(name);
    if (now !== to) {
      if (first) await endFirstPush(hub.db, first, false);
      throw error;
    }
  }
  if (first) await endFirstPush(hub.db, first, true);
  else if (!to) await dropClaim(hub.db, threadId, repository.name, name);
  else if (from && !repository.url) {
    await notePush(hub, thread, repository.name, name, to).catch((err) =>
      hub.log.warn({ err, threadId: thread.id }, "A push was not matched to its pull request"),
    );
  }
}
