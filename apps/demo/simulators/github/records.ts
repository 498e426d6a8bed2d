// What GitHub keeps beside a repository. Field names are GitHub's wherever a record is served as it is.

export interface Account {
  id: number;
  login: string;
  type: "User" | "Bot";
}

export interface Issue {
  number: number;
  title: string;
  body: string;
  state: "open" | "closed";
  user: Account;
  created_at: string;
  updated_at: string;
  reactions: string[];
}

export interface PullRequest extends Issue {
  draft: boolean;
  head: string;
  base: string;
  sha: string;
  /** The commits of a fork's pull request are only under refs/pull. */
  isFork: boolean;
  mergedBy?: string;
  isQueued?: boolean;
}

export interface Comment {
  id: number;
  number: number;
  user: Account;
  body: string;
  created_at: string;
  updated_at: string;
  reactions: string[];
}

export interface InlineComment extends Comment {
  pull_request_review_id: number;
  path: string;
  line: number;
  diff_hunk: string;
  in_reply_to_id?: number;
  isResolved?: boolean;
}

export interface Review {
  id: number;
  node_id: string;
  number: number;
  user: Account;
  body: string;
  state: "APPROVED" | "CHANGES_REQUESTED" | "COMMENTED";
  commit_id: string;
  submitted_at: string;
  reactions: string[];
}

export interface CheckRun {
  id: number;
  name: string;
  head_sha: string;
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  annotations: { path: string; start_line: number; annotation_level: string; message: string }[];
  log: string;
  check_suite?: { id: number };
}

export interface CommitStatus {
  id: number;
  sha: string;
  context: string;
  state: "pending" | "success" | "failure" | "error";
  description: string;
}

/** One run of a workflow. */
export interface CheckSuite {
  id: number;
  head_sha: string;
  status: "queued" | "in_progress" | "completed";
  conclusion: string | null;
  workflow: string;
  event: string;
}
