import { randomUUID } from "node:crypto";
import type { LinearDocument } from "@linear/sdk";
import { type Comment, ORGANIZATION, type Session, type User, type Workspace } from "./workspace.ts";

/** The same for every delivery, as in Linear. */
const WEBHOOK = { webhookId: "0c9a1a52-7c0e-4d0b-9d55-000000000002", organizationId: ORGANIZATION.id };

export interface Prompt {
  body: string;
  user: User;
  signal?: "stop";
  sourceCommentId?: string;
}

const childUser = ({ id, name, email, url }: User): LinearDocument.UserChildWebhookPayload => ({
  id,
  name,
  email,
  url,
});

const childComment = ({ id, body, issueId, user }: Comment): LinearDocument.CommentChildWebhookPayload => ({
  id,
  body,
  issueId,
  userId: user?.id,
});

export function commentEvent(workspace: Workspace, comment: Comment, action = "create", updatedFrom?: object): object {
  const { createdAt, parentId, user, botActor, externalUser, syncedWith } = comment;
  const data: LinearDocument.CommentWebhookPayload = {
    ...childComment(comment),
    __typename: undefined,
    createdAt,
    updatedAt: workspace.now(),
    parentId,
    reactionData: {},
    user: user && childUser(user),
    botActor: botActor && JSON.stringify(botActor),
    externalUserId: externalUser?.id,
    syncedWith: syncedWith && { ...syncedWith },
  };
  return { ...WEBHOOK, type: "Comment", action, createdAt: data.updatedAt, data, updatedFrom };
}

/** `created`, or with a prompt `prompted`. */
export function sessionEvent(workspace: Workspace, session: Session, prompt?: Prompt): object {
  const { id, issue, comment, creator, createdAt, sourceCommentId } = session;
  const { identifier, title, description, url } = issue;
  const team = { id: issue.team.id, key: issue.team.key, name: issue.team.name };
  const now = workspace.now();
  const agentSession: LinearDocument.AgentSessionWebhookPayload = {
    id,
    createdAt,
    updatedAt: now,
    type: "commentThread",
    status: prompt ? "active" : "pending",
    appUserId: workspace.app.id,
    organizationId: ORGANIZATION.id,
    creatorId: creator?.id,
    creator: creator && childUser(creator),
    commentId: comment.id,
    comment: childComment(comment),
    sourceCommentId,
    issueId: issue.id,
    issue: { id: issue.id, identifier, title, description, url, teamId: team.id, team },
  };
  const event = { ...WEBHOOK, type: "AgentSessionEvent", createdAt: now, appUserId: workspace.app.id, agentSession };
  if (!prompt) {
    const inThread = issue.comments.filter(({ id, parentId }) => (parentId ?? id) === comment.id);
    const previousComments = inThread.filter((earlier) => earlier.createdAt < createdAt).slice(0, -1);
    const guidance = issue.team.guidance ? [{ body: issue.team.guidance, origin: { type: "Team", team } }] : [];
    return { ...event, action: "created", guidance, previousComments: previousComments.map(childComment) };
  }
  const agentActivity: LinearDocument.AgentActivityWebhookPayload = {
    id: randomUUID(),
    agentSessionId: id,
    createdAt: now,
    updatedAt: now,
    content: { type: "prompt", body: prompt.body },
    signal: prompt.signal,
    sourceCommentId: prompt.sourceCommentId,
    userId: prompt.user.id,
    user: childUser(prompt.user),
  };
  return { ...event, action: "prompted", agentActivity };
}
