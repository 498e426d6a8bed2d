import { eq } from "drizzle-orm";
import { z } from "zod";
import { defineTool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { Refusal, TurnFailure } from "../errors.ts";
import { quote, scriptOutput } from "../machines/shell.ts";
import { checkoutPath } from "../projects/repositories.ts";
import { underLease } from "../threads/lease.ts";
import { concludeReview } from "./after-turn.ts";
import { finding, newFindings } from "./findings.ts";
import { findReviews } from "./start-review.ts";
import { reviews } from "./tables.ts";

const input = z.object({
  summary: z.string().trim().min(1).max(4000).describe("Your verdict, and what you ran, in a few sentences"),
  findings: z.array(finding).max(50).default([]),
});

async function submit({ summary, findings }: z.infer<typeof input>, context: ToolContext): Promise<ToolOutput> {
  const { hub, thread } = context;
  const [review] = await hub.db.select().from(reviews).where(eq(reviews.threadId, thread.id));
  if (review?.state !== "running") throw new Refusal("CONFLICT", `This review has ended: it is ${review?.state}.`);
  const directory = checkoutPath({ name: review.repository });
  const since = quote(review.sinceSha ?? "");
  const look = `set -e; cd ${quote(directory)}; git rev-parse HEAD
if git cat-file -e ${since} 2>/dev/null; then git -c core.quotePath=false diff --name-only ${since} HEAD; fi`;
  const output = await scriptOutput((await context.machine()).openShell, look);
  const [head, ...changed] = output.toString().trim().split("\n");
  if (head !== review.headSha)
    throw new TurnFailure(`The checkout is at ${head}, and not at the head, ${review.headSha}.`);

  const earlier = (await findReviews(hub.db, review)).flatMap((one) => (one.state === "failed" ? [] : one.findings));
  const rooted = findings.map((one) => ({ ...one, path: one.path.replace(`${directory}/`, "").replace(/^\.\//, "") }));
  const kept = newFindings(rooted, earlier, changed.length > 0 ? changed : undefined);
  await underLease(hub, thread, (change) =>
    concludeReview(change, thread.id, { state: "submitted", summary, findings: kept }),
  );
  const dropped = findings.length - kept.length;
  const note =
    dropped > 0 ? ` ${dropped} more were left out, as repeats or as lying in files that have not changed.` : "";
  return { content: `The review is submitted, with ${kept.length} findings.${note} End your turn.` };
}

export const submitReview = defineTool({
  name: "submit_review",
  description: "Posts your review of the pull request, with each finding as a comment on its line. Call it once.",
  input,
  runsAlone: true,
  isOffered: ({ thread }) => thread.kind === "review",
  run: submit,
  isRepeatable: true,
});
