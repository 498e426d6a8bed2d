import type { User } from "../access/tables.ts";

export interface Remote {
  url: string;
  /** `user:password`, for HTTP. */
  credentials?: string;
  /** Only a code host is trusted not to send git on to a closed address. */
  mayRedirect?: boolean;
}

export interface PullRequestDraft {
  repository: string;
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

/** A pull request as the code host describes it. */
export interface SeenPull {
  repository: string;
  number: number;
  url: string;
  title: string;
  head: string;
  base: string;
  headSha: string;
  state: "open" | "merged" | "closed";
  isDraft: boolean;
  isFork: boolean;
  /** Unset until the code host has worked it out. */
  hasConflict: boolean | undefined;
  updatedAt: Date;
}

/** Where repositories without a URL of their own live. Repositories are named `owner/repo`. */
export interface CodeHost {
  /** Asked at each use, since credentials expire. */
  remote(repository: string, access: "read" | "write"): Promise<Remote>;
  repositoryBytes(repository: string): Promise<number>;
  isProtected(repository: string, branch: string): Promise<boolean>;
  /** By way of the user's linked account, if there is one. */
  hasWriteAccess(repository: string, user: User): Promise<boolean>;
  /** A branch gets one pull request, however often this is called. One that it had gets the new title and body. */
  openPullRequest(draft: PullRequestDraft): Promise<{ pull: SeenPull; isNew: boolean }>;
  readPullRequest(repository: string, number: number): Promise<SeenPull>;
  findOpenPullRequest(repository: string, branch: string): Promise<SeenPull | undefined>;
  /** Merges exactly `headSha`, or refuses with the cause. */
  merge(pull: SeenPull): Promise<"merged" | "queued">;
}
