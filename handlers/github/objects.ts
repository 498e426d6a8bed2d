// The parts that the hub reads of GitHub's objects, which are the same in webhooks and in the REST API.
import { z } from "zod";
import type { SeenPull } from "../../core/git/code-host.ts";
import type { Check } from "../../core/pull-requests/checks.ts";

const PASSING = ["success", "neutral", "skipped"];
/** Stands in for a deleted account. */
const GHOST = { id: 0, login: "ghost", type: "User" };

export const text = z
  .string()
  .nullish()
  .transform((given) => given ?? "");
export const time = z
  .string()
  .nullish()
  .transform((given) => (given ? new Date(given) : undefined));

export const account = z
  .object({ id: z.number(), login: z.string(), type: z.string().default("User") })
  .nullish()
  .transform((given) => given ?? GHOST);

export type Account = z.infer<typeof account>;

export const isBot = ({ type, login }: Account): boolean => type === "Bot" || login.endsWith("[bot]");

const side = z.object({
  ref: z.string(),
  repo: z.object({ id: z.number().optional(), full_name: z.string().optional() }).nullish(),
});

export const pullObject = z.object({
  number: z.int32(),
  html_url: text,
  title: text,
  body: text,
  user: account,
  state: z.string().default("open"),
  draft: z.boolean().default(false),
  merged: z.boolean().nullish(),
  merged_at: time,
  mergeable: z.boolean().nullish(),
  updated_at: time,
  head: side.extend({ sha: z.string() }),
  base: side,
});

export type PullObject = z.infer<typeof pullObject>;

export function toSeenPull(repository: string, pull: PullObject, now: Date): SeenPull {
  const { number, title, head, base, mergeable } = pull;
  // A fork that has been deleted is null.
  const isFork =
    head.repo === null || Boolean(head.repo && base.repo && JSON.stringify(head.repo) !== JSON.stringify(base.repo));
  return {
    ...{ repository, number, title, isFork },
    url: pull.html_url,
    head: head.ref,
    base: base.ref,
    headSha: head.sha,
    state: pull.merged || pull.merged_at ? "merged" : pull.state === "closed" ? "closed" : "open",
    isDraft: pull.draft,
    hasConflict: typeof mergeable === "boolean" ? !mergeable : undefined,
    updatedAt: pull.updated_at ?? now,
  };
}

export const checkRunObject = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: text,
  html_url: text,
  details_url: text,
  check_suite: z.object({ id: z.number().optional() }).nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
  output: z.object({ title: text, summary: text, text, annotations_count: z.number().optional() }).nullish(),
});

export const suiteObject = z.object({
  id: z.number(),
  head_sha: z.string(),
  status: text,
  conclusion: text,
  latest_check_runs_count: z.number(),
  app: z.object({ slug: z.string().optional() }).nullish(),
});

export const workflowRunObject = z.object({
  check_suite_id: z.number().optional(),
  path: text,
  event: text,
  html_url: text,
});

export const statusObject = z.object({
  id: z.number().default(0),
  context: z.string(),
  state: z.string(),
  description: text,
  target_url: text,
});

export type CheckRunObject = z.infer<typeof checkRunObject>;
export type SuiteObject = z.infer<typeof suiteObject>;
export type WorkflowRunObject = z.infer<typeof workflowRunObject>;
export type StatusObject = z.infer<typeof statusObject>;

export function toCheck(source: CheckRunObject | StatusObject): Check {
  const { id } = source;
  if ("context" in source) {
    const state = source.state === "pending" ? "running" : source.state === "success" ? "passed" : "failed";
    return { id, slot: `status ${source.context}`, name: source.context, state, url: source.target_url || undefined };
  }
  const { name, status, conclusion } = source;
  const state = status !== "completed" ? "running" : PASSING.includes(conclusion) ? "passed" : "failed";
  return {
    id,
    slot: `${source.check_suite?.id ?? "run"} ${name}`,
    name,
    state,
    url: source.html_url || source.details_url || undefined,
  };
}
