import { z } from "zod";
import type { ToolContext } from "../../../core/agent/tool.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireCodeHost } from "../../../core/git/remote.ts";
import { pickRepository } from "../../../core/projects/repositories.ts";
import { pullRequestInput } from "../../../core/pull-requests/merge-tool.ts";
import { fullLabel, type PullName } from "../../../core/pull-requests/names.ts";
import { findPull } from "../../../core/pull-requests/records.ts";
import type { GitHub } from "../connection.ts";
import { type ReadCheck, readPullChecks } from "../read-checks.ts";
import { readPull } from "../read-pull.ts";

type Named = z.infer<typeof pullRequestInput>;

export const checkInput = pullRequestInput.extend({ check: z.string().min(1).max(500).describe("Its name") });

/** Tools reach only the repositories of the thread's project. */
export function pullInProject({ hub, project }: ToolContext, { repository, number }: Named): PullName {
  const picked = pickRepository(project, repository);
  requireCodeHost(hub, picked);
  return { repository: picked.name, number };
}

/** Anything that changes a pull request is left to the thread that owns it. */
export async function ownedPull(context: ToolContext, named: Named): Promise<PullName> {
  const name = pullInProject(context, named);
  const { threadId } = (await findPull(context.hub.db, name)) ?? {};
  if (
    threadId === context.thread.id ||
    (threadId && threadId === context.thread.parentId && context.thread.kind === "subagent")
  )
    return name;
  throw new Refusal(
    "FORBIDDEN",
    `This thread does not own ${fullLabel(name)}: it has not opened it, pushed to it or been mentioned on it.`,
  );
}

/** Of several with one name, a failed one. */
export async function findCheck(github: GitHub, name: PullName, wanted: string): Promise<ReadCheck> {
  const { read } = await readPullChecks(github, await readPull(github, name));
  const named = read.filter(({ check }) => check.name.toLowerCase() === wanted.toLowerCase());
  const found = named.find(({ check }) => check.state === "failed") ?? named[0];
  if (found) return found;
  throw new Refusal(
    "NOT_FOUND",
    `The head has no check ${wanted}. It has: ${read.map(({ check }) => check.name).join(", ") || "none"}.`,
  );
}
