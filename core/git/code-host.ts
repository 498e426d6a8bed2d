export interface Remote {
  url: string;
  /** `user:password`, for HTTP. */
  credentials?: string;
}

export interface PullRequestDraft {
  repository: string;
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface OpenedPullRequest {
  number: number;
  url: string;
  /** False if the branch already had one, which was given the new title and body. */
  isNew: boolean;
}

/** Where repositories without a URL of their own live. Repositories are named `owner/repo`. */
export interface CodeHost {
  /** Asked at each use, since credentials expire. */
  remote(repository: string, access: "read" | "write"): Promise<Remote>;
  isProtected(repository: string, branch: string): Promise<boolean>;
  /** A branch gets one pull request, however often this is called. */
  openPullRequest(draft: PullRequestDraft): Promise<OpenedPullRequest>;
}
