import { randomUUID } from "node:crypto";
import type { LinearDocument as Linear } from "@linear/sdk";
import { z } from "zod";
import { type Comment, type Issue, ORGANIZATION, STATES, type Workspace } from "./workspace.ts";

type Given<Input> = { id: string; input: Input };

const activityContent = z.union([
  z.strictObject({ type: z.enum(["thought", "elicitation", "response", "error"]), body: z.string().min(1) }),
  z.strictObject({
    type: z.literal("action"),
    action: z.string(),
    parameter: z.string(),
    result: z.string().optional(),
  }),
]);

function found<Entity>(kind: string, entity: Entity | undefined): Entity {
  if (!entity) throw new Error(`Entity not found: ${kind}`);
  return entity;
}

const paged =
  (all: unknown[]) =>
  ({ first = 50, after = "0" }) => {
    const end = Number(after ?? 0) + first;
    return { nodes: all.slice(end - first, end), pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
  };

const showIssue = (issue: Issue) => ({
  ...issue,
  team: { ...issue.team, states: paged(Object.values(STATES)) },
  labels: paged(issue.labels.map((name) => ({ name }))),
  attachments: paged(issue.attachments),
  comments: paged(issue.comments.toReversed()),
});

/** The queries and mutations that the simulator answers. `onComment` hears of the comments that the app makes. */
export function resolvers(workspace: Workspace, origin: () => string, onComment: (comment: Comment) => void): object {
  const taken = new Set<string>();
  function claim(kind: string, id: string | null | undefined): string {
    if (id && taken.has(kind + id)) throw new Error(`conflict on insert of ${kind}`);
    taken.add(kind + id);
    return z.uuidv4().parse(id ?? randomUUID());
  }
  const issue = (id?: string | null) => found("Issue", workspace.issues.get(id ?? ""));
  const comment = (id?: string | null) => found("Comment", workspace.findComment(id ?? ""));
  const session = (id: string) => found("AgentSession", workspace.sessions.get(id));
  const done = (payload: object) => ({ success: true, lastSyncId: taken.size, ...payload });

  return {
    viewer: { ...workspace.app, organization: ORGANIZATION },
    user: ({ id }: { id: string }) => found("User", workspace.users.get(id)),
    issue: ({ id }: { id: string }) => showIssue(issue(id)),
    comment: ({ id }: { id: string }) => comment(id),

    agentActivityCreate({ input }: Given<Linear.AgentActivityCreateInput>) {
      const { activities } = session(input.agentSessionId);
      const agentActivity = { ...activityContent.parse(input.content), id: claim("AgentActivity", input.id) };
      activities.push(agentActivity);
      return done({ agentActivity });
    },
    agentSessionUpdate({ id, input }: Given<Linear.AgentSessionUpdateInput>) {
      session(id).externalUrls.push(...(input.addedExternalUrls ?? []));
      return done({ agentSession: { id } });
    },
    commentCreate({ input }: Given<Linear.CommentCreateInput>) {
      const parent = input.parentId ? comment(input.parentId) : undefined;
      if (parent?.parentId) throw new Error("Parent comment must be a top level comment");
      const details = { id: claim("Comment", input.id), parentId: parent?.id, user: workspace.app };
      const created = workspace.addComment(issue(input.issueId), input.body ?? "", details);
      onComment(created);
      return done({ comment: created });
    },
    reactionCreate({ input }: Given<Linear.ReactionCreateInput>) {
      const reaction = { id: claim("Reaction", input.id), emoji: input.emoji };
      comment(input.commentId).reactions.push(input.emoji);
      return done({ reaction });
    },
    attachmentCreate({ input: { issueId, title, subtitle, url } }: Given<Linear.AttachmentCreateInput>) {
      const target = issue(issueId);
      target.attachments = [...target.attachments.filter((link) => link.url !== url), { title, subtitle, url }];
      return done({ attachment: { id: randomUUID() } });
    },
    issueUpdate({ id, input }: Given<Linear.IssueUpdateInput>) {
      issue(id).state = found(
        "WorkflowState",
        Object.values(STATES).find((state) => state.id === input.stateId),
      );
      return done({ issue: { id } });
    },
    fileUpload(file: Linear.MutationFileUploadArgs) {
      const id = randomUUID();
      const urls = { uploadUrl: `${origin()}/storage/${id}`, assetUrl: `${origin()}/uploads/${id}` };
      return done({ uploadFile: { ...file, ...urls, headers: [] } });
    },
  };
}
