import { z } from "zod";
import type { Check } from "../../core/pull-requests/checks.ts";
import { noUseFor, type Verdict } from "../../core/wakes/wake-event.ts";
import {
  type Account,
  account,
  checkRunObject,
  type PullObject,
  pullObject,
  statusObject,
  text,
  toCheck,
} from "./objects.ts";
import { commentObject, inlineObject, issueObject, type Remark, reviewObject, type Subject } from "./remarks.ts";

/** What a delivery means, in the few kinds that the hub acts on. */
export type GitHubEvent =
  | { type: "remark"; change: "created" | "edited" | "deleted" | "dismissed"; subject: Subject; remark: Remark }
  | { type: "pull"; action: string; pull: PullObject }
  | { type: "dequeued"; pull: PullObject; reason: string }
  | { type: "check"; sha: string; check: Check }
  | { type: "suite_ended"; sha: string }
  | { type: "push"; branch: string }
  | { type: "renamed"; formerName: string }
  /** With no names, it is the whole installation. */
  | { type: "access_changed"; names: string[] | undefined };

const named = z.object({ full_name: z.string() });
const login = z.object({ login: z.string() }).optional();

/** What every payload has. */
export const envelope = z.looseObject({
  action: z.string().optional(),
  repository: named.extend({ id: z.number().optional() }).optional(),
  sender: account,
  issue: z.object({ number: z.number() }).optional(),
  pull_request: z.object({ number: z.number() }).optional(),
});

export type Envelope = z.infer<typeof envelope> & { sender: Account };

type Reader = (payload: Envelope) => GitHubEvent | undefined;
type RemarkChange = Extract<GitHubEvent, { type: "remark" }>["change"];

const remarkIn =
  (field: string, schema: z.ZodType<Remark>, changes: Record<string, RemarkChange>): Reader =>
  (payload) => {
    const change = new Map(Object.entries(changes)).get(payload.action ?? "");
    if (!change) return undefined;
    const subject = issueObject.parse(payload.subject);
    return { type: "remark", change, subject, remark: schema.parse(payload[field]) };
  };

const COMMENT_CHANGES = { created: "created", edited: "edited", deleted: "deleted" } as const;
const PULL_ACTIONS = [
  "opened",
  "reopened",
  "synchronize",
  "closed",
  "edited",
  "ready_for_review",
  "converted_to_draft",
];

const renaming = z.object({
  repository: z.object({ name: z.object({ from: z.string() }) }).optional(),
  owner: z.object({ from: z.object({ user: login, organization: login }) }).optional(),
});

const READERS = {
  issues: remarkIn(
    "subject",
    issueObject.transform(({ description }) => description),
    { opened: "created", edited: "edited" },
  ),
  issue_comment: remarkIn("comment", commentObject, COMMENT_CHANGES),
  pull_request_review_comment: remarkIn("comment", inlineObject, COMMENT_CHANGES),
  pull_request_review: remarkIn("review", reviewObject, {
    submitted: "created",
    edited: "edited",
    dismissed: "dismissed",
  }),
  pull_request({ action = "", subject, reason }) {
    if (PULL_ACTIONS.includes(action)) return { type: "pull", action, pull: pullObject.parse(subject) };
    if (action !== "dequeued") return undefined;
    const why = text.parse(reason) || "none given";
    // A merge takes it out of the queue too.
    return /^(already_)?merged?$/i.test(why)
      ? undefined
      : { type: "dequeued", pull: pullObject.parse(subject), reason: why };
  },
  check_run({ action, check_run }) {
    if (action !== "created" && action !== "completed") return undefined;
    const run = checkRunObject.extend({ head_sha: z.string() }).parse(check_run);
    return { type: "check", sha: run.head_sha, check: toCheck(run) };
  },
  status(payload) {
    const status = statusObject.extend({ sha: z.string() }).parse(payload);
    return { type: "check", sha: status.sha, check: toCheck(status) };
  },
  check_suite: ({ action, check_suite }) =>
    action === "completed"
      ? { type: "suite_ended", sha: z.object({ head_sha: z.string() }).parse(check_suite).head_sha }
      : undefined,
  push(payload) {
    const { ref } = z.object({ ref: z.string() }).parse(payload);
    return ref.startsWith("refs/heads/") ? { type: "push", branch: ref.slice("refs/heads/".length) } : undefined;
  },
  repository({ action, changes, repository }) {
    if (action !== "renamed" && action !== "transferred") return undefined;
    const [owner, name] = named.parse(repository).full_name.split("/");
    const from = renaming.parse(changes);
    const formerOwner = from.owner?.from.organization ?? from.owner?.from.user;
    return { type: "renamed", formerName: `${formerOwner?.login ?? owner}/${from.repository?.name.from ?? name}` };
  },
  installation: () => ({ type: "access_changed", names: undefined }),
  installation_repositories({ repositories_added = [], repositories_removed = [] }) {
    const listed = z.array(named).parse([repositories_added, repositories_removed].flat());
    return { type: "access_changed", names: listed.map(({ full_name }) => full_name) };
  },
} satisfies Record<string, Reader>;

export const EVENT_NAMES = Object.keys(READERS) as (keyof typeof READERS)[];

/** Reads a payload, or says why it is of no use. */
export function readEvent(name: keyof typeof READERS, payload: Record<string, unknown>): GitHubEvent | Verdict {
  try {
    const common = envelope.parse(payload);
    const event = READERS[name]({ ...common, subject: payload.issue ?? payload.pull_request });
    return event ?? noUseFor(common.action ? `${name}.${common.action}` : `these ${name}`);
  } catch (error) {
    if (!(error instanceof z.ZodError)) throw error;
    return { decision: "ignore", reason: `The payload has the wrong shape:\n${z.prettifyError(error)}` };
  }
}
