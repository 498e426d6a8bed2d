import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { SECOND_MS } from "../../../core/clock.ts";
import { gitEnvironment } from "../../../core/git/git-environment.ts";
import { findRemote } from "../../../core/git/remote.ts";
import { branches } from "../../../core/git/tables.ts";
import type { Hub } from "../../../core/hub.ts";
import { quote, scriptOutput } from "../../../core/machines/shell.ts";
import { requireProject } from "../../../core/projects/find-project.ts";
import { checkoutPath } from "../../../core/projects/repositories.ts";
import type { Repository } from "../../../core/projects/tables.ts";
import { runProgram } from "../../../core/run-program.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import type { Thread } from "../../../core/threads/tables.ts";
import { threadMasker } from "../../../core/variables/thread-masker.ts";
import { operation, threadId } from "../operation.ts";
import { MAX_PATCH_BYTES, presentPatch } from "./changes-patch.ts";

const TIMEOUT_MS = 20 * SECOND_MS;
const DIFF =
  "git -c core.quotePath=false diff --no-color --no-ext-diff --no-textconv --find-renames --src-prefix=a/ --dst-prefix=b/";
const CUT = `head -c ${MAX_PATCH_BYTES + 1}`;

interface Change {
  repository: string;
  branch: string;
  patch: string;
}

/** Commits, edits and new files alike. It works on a copy of the index, so the agent's git never finds a lock. */
async function readCheckout(hub: Hub, thread: Thread, repository: Repository): Promise<Change[]> {
  const script = `exec 2>/dev/null
cd ${quote(checkoutPath(repository))} || exit 0
index=$(mktemp -u); trap 'rm -f "$index"' EXIT
cp -p .git/index "$index"; export GIT_INDEX_FILE=$index
git add --intent-to-add .
echo "$(git branch --show-current)"
base=$(git merge-base HEAD ${quote(`origin/${repository.baseBranch ?? "HEAD"}`)} || git rev-parse -q --verify HEAD || git hash-object -t tree /dev/null)
${DIFF} "$base" | ${CUT}`;
  const output = await scriptOutput(() => hub.machines.openShell(thread.machineId), script, {
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  const [branch = "", ...lines] = output.toString().split("\n");
  return [{ repository: repository.name, branch, patch: lines.join("\n") }];
}

async function readPushed(hub: Hub, thread: Thread, repository: Repository): Promise<Change[]> {
  const pushed = await hub.db
    .select()
    .from(branches)
    .where(and(eq(branches.threadId, thread.id), eq(branches.repository, repository.name)));
  if (pushed.length === 0) return [];
  const remote = await findRemote(hub, repository, "read");
  const mirror = await hub.mirrors.refresh(remote);
  const base = mirror.branches.get(repository.baseBranch ?? mirror.defaultBranch ?? "");
  const options = { env: gitEnvironment(mirror.directory, remote), timeout: TIMEOUT_MS };
  return Promise.all(
    pushed.map(async ({ name }) => {
      const head = mirror.branches.get(name);
      const patch = base && head ? await runProgram(["sh", "-c", `${DIFF} ${base}...${head} | ${CUT}`], options) : "";
      return { repository: repository.name, branch: name, patch };
    }),
  );
}

export const changeOperations = {
  "threads.changes": operation("member", "Show a thread's diff against the base branch")
    .input(z.strictObject({ threadId }))
    .output(
      z.object({
        source: z.enum(["machine", "pushed"]).describe("A machine that sleeps is not woken for this"),
        changes: z.array(
          z.object({ repository: z.string(), branch: z.string(), patch: z.string(), isCut: z.boolean() }),
        ),
      }),
    )
    .handler(async ({ input, context: { hub, user } }) => {
      const thread = await requireThread(hub.db, user, input.threadId);
      const { repositories } = await requireProject(hub.db, user, thread.projectId);
      const readAll = (read: typeof readPushed) =>
        Promise.all(repositories.map((repository) => read(hub, thread, repository)));
      const live = await readAll(readCheckout).catch(() => undefined);
      const masker = await threadMasker(hub, hub.db, thread);
      const changes = (live ?? (await readAll(readPushed))).flat().filter(({ patch }) => patch);
      return {
        source: live ? "machine" : "pushed",
        changes: changes.map(({ repository, branch, patch }) => ({
          repository,
          branch: masker.mask(branch),
          ...presentPatch(masker, patch),
        })),
      };
    }),
};
