import { sql } from "drizzle-orm";
import { z } from "zod";
import { defineTool, isOrdinary, type Tool } from "../../../core/agent/tool.ts";
import { Refusal } from "../../../core/errors.ts";
import { pullRequests } from "../../../core/git/tables.ts";
import { post } from "../../../core/outbox/post.ts";
import { pullRequestInput } from "../../../core/pull-requests/merge-tool.ts";
import { fullLabel, type PullName } from "../../../core/pull-requests/names.ts";
import { isPull } from "../../../core/pull-requests/records.ts";
import { scheduleLooks } from "../../../core/pull-requests/schedule-looks.ts";
import { storable } from "../../../core/secrets/storable.ts";
import { underLease } from "../../../core/threads/lease.ts";
import { githubAddress } from "../../../handlers/github/address.ts";
import { claimOnce } from "../claim-once.ts";
import type { GitHub } from "../connection.ts";
import { fetchReviews } from "../discussion.ts";
import { isActionsJob } from "../explain-failure.ts";
import { resolveThread } from "../resolve-thread.ts";
import { checkInput, findCheck, ownedPull, pullInProject } from "./pull-in-project.ts";

const commentId = z.int().positive().describe("An inline comment's id");

async function findTop(github: GitHub, name: PullName, id: number): Promise<number> {
  const top = (await fetchReviews(github, name)).find((remark) => remark.place && remark.id === id)?.place?.topId;
  if (!top) throw new Refusal("NOT_FOUND", `${fullLabel(name)} has no inline comment ${id}.`);
  return top;
}

export function actingTools(github: GitHub): Tool[] {
  const { hub } = github;
  const comment = defineTool({
    name: "comment_on_pull_request",
    description:
      "Comments on a pull request or an issue, or replies to an inline comment. Not for answering a mention: your reply does that.",
    input: pullRequestInput.extend({ body: z.string().trim().min(1).max(60_000), inReplyTo: commentId.optional() }),
    isOffered: isOrdinary,
    isRepeatable: true,
    async run({ body, inReplyTo, ...input }, context) {
      const { thread, callId } = context;
      const name = pullInProject(context, input);
      const to = githubAddress(name, inReplyTo && (await findTop(github, name, inReplyTo)));
      const item = { type: "reply" as const, markdown: context.masker.mask(body), links: [], isQuestion: false };
      await underLease(hub, thread, async (change) => {
        if (await claimOnce(change, `call:${thread.id}:${callId}`)) await post(change, to, item, thread.id);
      });
      return { content: `The comment is on its way to ${fullLabel(name)}.` };
    },
  });

  const resolve = defineTool({
    name: "resolve_review_thread",
    description: "Marks an inline comment's thread as resolved. Do so only once the fix is pushed.",
    input: pullRequestInput.extend({ commentId }),
    isOffered: isOrdinary,
    isRepeatable: true,
    async run(input, context) {
      const name = await ownedPull(context, input);
      await resolveThread(github, name, await findTop(github, name, input.commentId));
      return { content: "Resolved." };
    },
  });

  const update = defineTool({
    name: "update_pull_request",
    description: "Changes a pull request's title or body.",
    input: pullRequestInput
      .extend({ title: z.string().trim().min(1).max(256).optional(), body: z.string().max(60_000).optional() })
      .refine(({ title, body }) => title !== undefined || body !== undefined, "Give a title, a body or both"),
    isOffered: isOrdinary,
    isRepeatable: true,
    async run({ title, body, ...input }, context) {
      const name = await ownedPull(context, input);
      const { octokit, owner, repo } = await github.access(name.repository, "pull_requests");
      await octokit.pulls.update({
        owner,
        repo,
        pull_number: name.number,
        ...storable(context.masker, { title, body }),
      });
      await scheduleLooks(hub, isPull(name));
      return { content: `Updated ${fullLabel(name)}.` };
    },
  });

  const rerun = defineTool({
    name: "rerun_check",
    description:
      "Runs a failed GitHub Actions job again, for a failure that the change did not cause. Its result wakes you.",
    input: checkInput,
    isOffered: isOrdinary,
    async run(input, context) {
      const name = await ownedPull(context, input);
      const { check, source } = await findCheck(github, name, input.check);
      if (check.state !== "failed")
        throw new Refusal("CONFLICT", `${check.name} has not failed: it is ${check.state}.`);
      if (!isActionsJob(source))
        throw new Refusal("FORBIDDEN", `${check.name} is no GitHub Actions job, so a person must run it again.`);
      const { octokit, owner, repo } = await github.access(name.repository, "rerun");
      const started = await octokit.actions
        .reRunJobForWorkflowRun({ owner, repo, job_id: source.id })
        .catch(async (error) => {
          if (!(error instanceof Refusal && /already running/i.test(error.message))) throw error;
          const awaitedReruns = sql`array_append(${pullRequests.awaitedReruns}, ${check.slot})`;
          await hub.db.update(pullRequests).set({ awaitedReruns }).where(isPull(name));
        });
      await scheduleLooks(hub, isPull(name));
      return {
        content: started
          ? `${check.name} is running again.`
          : `${check.name} cannot run again until its workflow has ended. You will be woken then, to call this again.`,
      };
    },
  });
  return [comment, resolve, update, rerun];
}
