import { createHmac, randomBytes, randomUUID } from "node:crypto";
import { type Clock, systemClock } from "../../../../core/clock.ts";
import { Faults } from "../faults.ts";
import { serveOnLoopback } from "../loopback.ts";
import { Allowance, linearApi } from "./api.ts";
import { commentEvent, sessionEvent } from "./events.ts";
import { createOAuth } from "./oauth.ts";
import { resolvers } from "./resolvers.ts";
import { type Comment, type Issue, type Session, type User, Workspace } from "./workspace.ts";

export type LinearSimulator = Awaited<ReturnType<typeof startLinearSimulator>>;

export async function startLinearSimulator({ clock = systemClock }: { clock?: Clock } = {}) {
  const workspace = new Workspace();
  const faults = new Faults();
  const oauth = createOAuth(clock);
  const allowance = new Allowance(clock);
  const secret = `lin_wh_${randomBytes(16).toString("hex")}`;
  const webhook = { url: "" };

  function deliver(event: object, webhookTimestamp = Date.now()): Promise<Response> {
    const body = JSON.stringify({ ...event, webhookTimestamp });
    const signature = createHmac("sha256", secret).update(body).digest("hex");
    const headers = {
      "content-type": "application/json",
      "linear-delivery": randomUUID(),
      "linear-signature": signature,
    };
    return fetch(webhook.url, { method: "POST", body, headers });
  }

  async function announce(...events: object[]): Promise<void> {
    for (const event of events) {
      const { status } = await deliver(event);
      if (status !== 200) throw new Error(`The hub answered ${status}`);
    }
  }

  // Linear tells an app of its own comments too.
  const onComment = (comment: Comment) => void announce(commentEvent(workspace, comment)).catch(() => {});
  const root = resolvers(workspace, (): string => url, onComment);
  const { url, close } = await serveOnLoopback(linearApi({ workspace, root, oauth, faults, allowance }));

  return {
    env: {
      LINEAR_CLIENT_ID: oauth.client.id,
      LINEAR_CLIENT_SECRET: oauth.client.secret,
      LINEAR_WEBHOOK_SECRET: secret,
      LINEAR_API_URL: `${url}/graphql`,
    },
    workspace,
    faults,
    oauth,
    allowance,
    webhook,
    deliver,
    announce,
    /** A comment that raises no session event. */
    async comment(issue: Issue, body: string, details: Partial<Comment> = {}): Promise<Comment> {
      const comment = workspace.addComment(issue, body, details);
      await announce(commentEvent(workspace, comment));
      return comment;
    },
    /** A comment that mentions the app itself, which raises both events. */
    async mention(issue: Issue, body: string, user: User = workspace.member): Promise<Session> {
      const comment = workspace.addComment(issue, body, { user });
      const session = workspace.addSession(issue, { comment, creator: user });
      await announce(sessionEvent(workspace, session), commentEvent(workspace, comment));
      return session;
    },
    async delegate(issue: Issue, details: Partial<Session> = {}): Promise<Session> {
      const session = workspace.addSession(issue, details);
      await announce(commentEvent(workspace, session.comment), sessionEvent(workspace, session));
      return session;
    },
    /** A reply in a session, which raises both events. */
    async prompt(session: Session, body: string, details: Partial<Comment> = {}): Promise<Comment> {
      const comment = workspace.addComment(session.issue, body, { parentId: session.comment.id, ...details });
      const prompt = { body, user: comment.user ?? workspace.member, sourceCommentId: comment.id };
      await announce(commentEvent(workspace, comment), sessionEvent(workspace, session, prompt));
      return comment;
    },
    stop: (session: Session, user: User = workspace.member): Promise<void> =>
      announce(sessionEvent(workspace, session, { body: "Stop", user, signal: "stop" })),
    /** Stores a file, and gives the Markdown that links to it. */
    upload(name: string, content: Buffer): string {
      const id = randomUUID();
      workspace.files.set(id, content);
      return `[${name}](${url}/uploads/${id})`;
    },
    /** What the hub has answered in reply comments. */
    replies: (issue: Issue): string[] =>
      issue.comments.filter(({ user }) => user === workspace.app).map(({ body }) => body),
    /** What the hub has said in a session, less its progress. */
    answers: (session: Session) =>
      session.activities.flatMap(({ type, body = "" }) =>
        ["thought", "action"].includes(type) ? [] : [{ type, body }],
      ),
    close,
  };
}
