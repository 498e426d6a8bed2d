import { randomUUID } from "node:crypto";
import type { LinearDocument } from "@linear/sdk";

export type User = Pick<
  LinearDocument.User,
  "id" | "name" | "displayName" | "email" | "url" | "active" | "guest" | "app"
>;
export type State = Pick<LinearDocument.WorkflowState, "id" | "name" | "type" | "position">;
export type Link = Pick<LinearDocument.AttachmentCreateInput, "title" | "subtitle" | "url">;

export interface Team {
  id: string;
  key: string;
  name: string;
  visibility: "public" | "private";
  guidance?: string;
}

export interface Comment {
  id: string;
  issueId: string;
  parentId?: string;
  body: string;
  createdAt: string;
  user?: User;
  reactions: string[];
  botActor?: { type: string };
  externalUser?: { id: string; name: string };
  syncedWith?: { id: string; service: string }[];
}

export interface Issue {
  id: string;
  identifier: string;
  title: string;
  description?: string;
  url: string;
  team: Team;
  state: State;
  labels: string[];
  attachments: Link[];
  comments: Comment[];
}

export interface Session {
  id: string;
  issue: Issue;
  comment: Comment;
  sourceCommentId?: string;
  creator?: User;
  createdAt: string;
  activities: { id: string; type: string; body?: string; action?: string; parameter?: string }[];
  externalUrls: { label: string; url: string }[];
}

export const ORGANIZATION = { id: "0c9a1a52-7c0e-4d0b-9d55-000000000001", name: "Acme" };
const state = (name: string, type: string, position: number): State => ({ id: randomUUID(), name, type, position });
export const STATES = {
  todo: state("Todo", "unstarted", 1),
  inReview: state("In Review", "started", 3),
  inProgress: state("In Progress", "started", 2),
  done: state("Done", "completed", 4),
};

/** What a Linear workspace holds. */
export class Workspace {
  readonly users = new Map<string, User>();
  readonly teams = new Map<string, Team>();
  readonly issues = new Map<string, Issue>();
  readonly sessions = new Map<string, Session>();
  readonly files = new Map<string, Buffer>();
  readonly app = this.addUser("capy", { name: "capy", app: true });
  readonly member = this.addUser("member", { name: "Demo Member" });
  readonly guest = this.addUser("guest", { name: "Demo Guest", guest: true });
  #lastMs = 0;

  /** Never the same twice, so that order is never in doubt. */
  now(): string {
    this.#lastMs = Math.max(this.#lastMs + 1, Date.now());
    return new Date(this.#lastMs).toISOString();
  }

  addUser(displayName: string, traits: Partial<User> = {}): User {
    const names = { name: displayName, displayName, email: `${displayName}@example.com` };
    const url = `https://linear.app/acme/profiles/${displayName}`;
    const user = { id: randomUUID(), ...names, url, active: true, guest: false, app: false, ...traits };
    this.users.set(user.id, user);
    return user;
  }

  team(key: string): Team {
    const team = this.teams.get(key) ?? { id: randomUUID(), key, name: key, visibility: "public" };
    this.teams.set(key, team);
    return team;
  }

  addIssue(teamKey: string, title: string, details: Partial<Issue> = {}): Issue {
    const identifier = `${teamKey}-${this.issues.size + 1}`;
    const names = { id: randomUUID(), identifier, title, url: `https://linear.app/acme/issue/${identifier}` };
    const issue = {
      ...names,
      team: this.team(teamKey),
      state: STATES.todo,
      labels: [],
      attachments: [],
      comments: [],
      ...details,
    };
    this.issues.set(issue.id, issue);
    return issue;
  }

  addComment(issue: Issue, body: string, details: Partial<Comment> = {}): Comment {
    const comment = {
      id: randomUUID(),
      issueId: issue.id,
      body,
      createdAt: this.now(),
      user: this.member,
      reactions: [],
      ...details,
    };
    issue.comments.push(comment);
    return comment;
  }

  findComment(id: string): Comment | undefined {
    return [...this.issues.values()].flatMap(({ comments }) => comments).find((comment) => comment.id === id);
  }

  /** With no comment it is a delegation, for which Linear writes a placeholder. */
  addSession(issue: Issue, details: Partial<Session> = {}): Session {
    const comment =
      details.comment ?? this.addComment(issue, "This thread is for an agent session with capy.", { user: undefined });
    const session = {
      id: randomUUID(),
      issue,
      comment,
      creator: this.member,
      createdAt: this.now(),
      activities: [],
      externalUrls: [],
      ...details,
    };
    this.sessions.set(session.id, session);
    return session;
  }
}
