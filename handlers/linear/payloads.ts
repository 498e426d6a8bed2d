import { z } from "zod";

const id = z.string().regex(/^[\w-]{1,100}$/);
const time = z.string().refine((text) => !Number.isNaN(Date.parse(text)), "must be a date");
const body = z
  .string()
  .nullish()
  .transform((text) => text ?? "");

/** A comment, as both its webhook and the API give it. */
export const linearComment = z.object({
  id,
  body,
  createdAt: time,
  parentId: id.nullish(),
  user: z.object({ id, name: z.string().optional() }).nullish(),
  userId: id.nullish(),
  botActor: z.unknown().optional(),
  externalUser: z.object({ name: z.string().nullish() }).nullish(),
  externalUserId: z.string().nullish(),
  syncedWith: z.unknown().optional(),
});

export const commentEvent = z.object({
  type: z.literal("Comment"),
  action: z.string(),
  data: linearComment.extend({ issueId: id.nullish(), updatedAt: time.optional() }),
  updatedFrom: z.record(z.string(), z.unknown()).nullish(),
});

export const sessionEvent = z.object({
  type: z.literal("AgentSessionEvent"),
  action: z.string(),
  createdAt: time,
  agentSession: z.object({
    id,
    createdAt: time.optional(),
    creatorId: id.nullish(),
    creator: z.object({ id }).nullish(),
    issueId: id.nullish(),
    issue: z.object({ id }).nullish(),
    commentId: id.nullish(),
    comment: z.object({ id, body, userId: id.nullish() }).nullish(),
    sourceCommentId: id.nullish(),
  }),
  agentActivity: z
    .object({
      id,
      createdAt: time.optional(),
      userId: id.nullish(),
      signal: z.string().nullish(),
      sourceCommentId: id.nullish(),
      content: z.object({ body }),
    })
    .nullish(),
  guidance: z
    .array(z.object({ body, origin: z.object({ team: z.object({ name: z.string() }).nullish() }).nullish() }))
    .nullish(),
  previousComments: z.array(z.object({ id })).nullish(),
});

export type LinearComment = z.infer<typeof linearComment>;
export type CommentEvent = z.infer<typeof commentEvent>;
export type SessionEvent = z.infer<typeof sessionEvent>;

export const issueIdOf = ({ agentSession }: SessionEvent): string | undefined =>
  agentSession.issueId ?? agentSession.issue?.id;

export const rootCommentIdOf = ({ agentSession }: SessionEvent): string | undefined =>
  agentSession.commentId ?? agentSession.comment?.id;

export const authorIdOf = (comment: LinearComment): string | undefined => comment.userId ?? comment.user?.id;

/** An issue, as the hub asks the API for it. */
export interface LinearIssue {
  id: string;
  identifier: string;
  title: string;
  description: string | null;
  url: string;
  team: { id: string; key: string; visibility: string | null };
  labels: { nodes: { name: string }[] };
  attachments: { nodes: { title: string; subtitle: string | null; url: string }[] };
  /** Oldest first. */
  comments: LinearComment[];
}

export const creatorIdOf = ({ agentSession }: SessionEvent): string | undefined =>
  agentSession.creatorId ?? agentSession.creator?.id;
