import type { ToolContext } from "../agent/tool.ts";
import { Refusal } from "../errors.ts";
import { endFirstPush, hasArrived, noteFirstPush, settleFirstPushes } from "../git/first-pushes.ts";
import type { Mirror } from "../git/mirrors.ts";
import { refusePush } from "../git/push-rules.ts";
import { BRANCH_PREFIX, findRefFacts } from "../git/ref-facts.ts";
import { findRemote } from "../git/remote.ts";
import { quote, scriptOutput } from "../machines/shell.ts";
import type { Repository } from "../projects/tables.ts";

const MAX_CHECKED_BYTES = 15 * 2 ** 20;

/**
 * A person's folder pushes with their own credentials, past the gateway. So this holds the push to the gateway's rules
 * beforehand, and has `run` carry out the command for it, which never forces.
 */
export async function pushFromComputer<Result extends { exitCode?: number | null }>(
  context: ToolContext,
  folder: string,
  repository: Repository,
  mirror: Mirror,
  branch: string,
  run: (command: string) => Promise<Result>,
): Promise<Result> {
  const { hub, thread, masker, interrupted: signal } = context;
  const { openShell } = await context.machine();
  const inFolder = (script: string) => scriptOutput(openShell, `cd ${quote(folder)} && ${script}`, { signal });
  // A remote's URL may hold a token, so only its name leaves the computer.
  const isRepository = quote(`[:/]${repository.name}(\\.git)?/? \\(push\\)$`);
  const remotes = (await inFolder(`git remote -v | grep -iE ${isRepository} | cut -f1`)).toString().split("\n");
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  if (!remote) throw new Refusal("FORBIDDEN", `${folder} has no git remote for ${repository.name}.`);

  const access = { thread, repository, mirror, masker };
  await settleFirstPushes(hub, access);
  const ref = BRANCH_PREFIX + branch;
  const listNew = `git rev-list --objects --no-object-names HEAD --not ${quote(`--remotes=${remote}`)}`;
  const [objects, { facts, claim }] = await Promise.all([
    inFolder(`set -o pipefail; ${listNew} | git cat-file --batch | { head -c ${MAX_CHECKED_BYTES}; cat >/dev/null; }`),
    findRefFacts(hub, access, ref),
  ]);
  const text = `${branch}\n${objects}`;
  const refusal =
    objects.length >= MAX_CHECKED_BYTES
      ? `its new commits hold over ${MAX_CHECKED_BYTES / 2 ** 20} MiB, which is more than is checked for secrets from here`
      : refusePush({
          ...facts,
          isDeletion: false,
          dropsOthersCommits: false,
          containsSecret: masker.mask(text) !== text,
        });
  if (refusal) throw new Refusal("BAD_REQUEST", `${branch} was not pushed: ${refusal}.`);

  const command = `git push --quiet --set-upstream --no-follow-tags -- ${quote(remote)} ${quote(`HEAD:${ref}`)}`;
  if (claim) return run(command);

  const head = (await inFolder("git rev-parse HEAD")).toString().trim();
  const push = { threadId: thread.id, repository: repository.name, name: branch, head, commits: [] };
  await noteFirstPush(hub.db, push);
  const result = await run(command);
  async function lookAtRemote(): Promise<void> {
    const now = await hub.mirrors.refresh(await findRemote(hub, repository, "read"));
    await endFirstPush(hub.db, push, await hasArrived(now, push));
  }
  // If the remote cannot be asked now, the next push finds out.
  await (result.exitCode === 0 ? endFirstPush(hub.db, push, true) : lookAtRemote().catch(() => {}));
  return result;
}
