import { z } from "zod";
import { cutMiddle } from "../../core/cut-middle.ts";
import { type Account, account, text, time } from "./objects.ts";

const HUNK_LINES = 12;

/** Something that was said on an issue or a pull request. */
export interface Remark {
  kind: "description" | "comment" | "inline" | "review";
  id: number;
  author: Account;
  body: string;
  url: string;
  createdAt: Date | undefined;
  updatedAt: Date | undefined;
  /** The review that it is, or is part of. */
  reviewId?: number;
  /** A review's, in lower case. */
  verdict?: string;
  /** What GitHub takes a reaction to it by. */
  reactionRef: string;
  /** Where an inline comment is, and the first comment of its thread. */
  place?: { path: string; line: number | undefined; hunk: string; topId: number };
}

const said = z.object({ user: account, body: text, html_url: text, created_at: time, updated_at: time });
const line = z.number().nullish();

function toRemark(kind: Remark["kind"], id: number, given: z.infer<typeof said>): Remark {
  const { user: author, body, html_url: url, created_at: createdAt, updated_at: updatedAt } = given;
  return { kind, id, author, body, url, createdAt, updatedAt, reactionRef: `${kind}:${id}` };
}

export const issueObject = said
  .extend({ number: z.int32(), title: text, pull_request: z.unknown().optional(), head: z.unknown().optional() })
  .transform((issue) => ({
    number: issue.number,
    title: issue.title,
    isPull: Boolean(issue.pull_request ?? issue.head),
    description: toRemark("description", issue.number, issue),
  }));

/** An issue, or a pull request taken as one. */
export type Subject = z.infer<typeof issueObject>;

export const commentObject = said
  .extend({ id: z.number() })
  .transform((comment) => toRemark("comment", comment.id, comment));

export const inlineObject = said
  .extend({
    id: z.number(),
    path: text,
    diff_hunk: text,
    line,
    original_line: line,
    in_reply_to_id: line,
    pull_request_review_id: line,
  })
  .transform((comment): Remark => {
    const { id, path, diff_hunk: hunk } = comment;
    const place = {
      path,
      hunk,
      line: comment.line ?? comment.original_line ?? undefined,
      topId: comment.in_reply_to_id ?? id,
    };
    return { ...toRemark("inline", id, comment), place, reviewId: comment.pull_request_review_id ?? undefined };
  });

export const reviewObject = said.extend({ id: z.number(), node_id: text, state: text, submitted_at: time }).transform(
  (review): Remark => ({
    ...toRemark("review", review.id, { ...review, created_at: review.submitted_at, updated_at: undefined }),
    reviewId: review.id,
    verdict: review.state.toLowerCase(),
    reactionRef: `review:${review.node_id}`,
  }),
);

/** The same wherever the remark is met: in a webhook, in a poll or in a discussion that was fetched. */
export const remarkKey = (repository: string, { kind, id }: Pick<Remark, "kind" | "id">): string =>
  `github:${repository.toLowerCase()}:${kind}:${id}`;

export const wasEdited = ({ createdAt, updatedAt }: Remark): boolean =>
  Boolean(createdAt && updatedAt && updatedAt > createdAt);

/** The commented lines end the hunk, so it is the start that is cut. */
export function describePlace({ path, line, hunk }: NonNullable<Remark["place"]>): string {
  const lines = cutMiddle(hunk.split("\n").slice(-HUNK_LINES).join("\n"), 2000);
  return `${path}${line ? `:${line}` : ""}${lines && `\n\`\`\`diff\n${lines}\n\`\`\``}`;
}

/** A remark as the agent reads it, with the id by which its tools take an inline comment. */
export function describeRemark({ kind, id, author, body, verdict, place }: Remark): string {
  const heading = place
    ? `Inline comment ${id} by ${author.login}, on ${describePlace(place)}`
    : `${kind === "review" ? `Review (${verdict?.replace("_", " ")})` : kind === "comment" ? "Comment" : "Description"} by ${author.login}:`;
  return `${heading}\n${body}`.trimEnd();
}
