import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { defineTool, isOrdinary, repositoryField, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { requireCodeHost } from "../git/remote.ts";
import { post } from "../outbox/post.ts";
import { pickRepository } from "../projects/repositories.ts";
import { underLease } from "../threads/lease.ts";
import { platformDestinations } from "../threads/progress.ts";
import { appendEntries } from "../threads/transcript.ts";
import { isStandingGrant, useGrant } from "./merges-job.ts";
import { fullLabel, shortLabel, shortSha } from "./names.ts";
import { mergeGrants } from "./tables.ts";

export const pullRequestInput = z.object({ repository: repositoryField, number: z.int32().positive() });

async function merge(
  input: z.infer<typeof pullRequestInput>,
  { hub, thread, project }: ToolContext,
): Promise<ToolOutput> {
  const picked = pickRepository(project, input.repository);
  const pull = await requireCodeHost(hub, picked).readPullRequest(picked.name, input.number);
  if (pull.state !== "open") return { content: `${fullLabel(pull)} is already ${pull.state}.` };
  const [grant] = await hub.db
    .select()
    .from(mergeGrants)
    .where(and(isStandingGrant(hub, pull), eq(mergeGrants.base, pull.base)));
  if (grant) {
    const { outcome, message } = await useGrant(hub, { ...grant, replyTo: null });
    return { content: message, isError: outcome !== "merged" && outcome !== "queued" };
  }
  const { repository, number, url, headSha } = pull;
  const confirmation = { type: "confirm_merge", repository, number, url, headSha } as const;
  await underLease(hub, thread, async (change, locked) => {
    await appendEntries(change, locked, [confirmation]);
    for (const to of platformDestinations(locked)) await post(change, to, confirmation, thread.id);
  });
  return {
    content:
      `Not merged: nobody has granted a merge of ${fullLabel(pull)} at ${shortSha(headSha)}. The confirmation is posted. ` +
      `The hub merges it when a person presses Merge or sends \`!merge ${shortLabel(pull)}\`. End your turn.`,
  };
}

export const mergePullRequest = defineTool({
  name: "merge_pull_request",
  description:
    "Merges a pull request if a person has granted that for its head commit, and otherwise asks them to confirm in " +
    "one step. Call it when someone asks for a merge in words.",
  input: pullRequestInput,
  runsAlone: true,
  isOffered: isOrdinary,
  run: merge,
  isRepeatable: true,
});
