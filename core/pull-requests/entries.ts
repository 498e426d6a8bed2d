interface Named {
  repository: string;
  number: number;
  url: string;
}

/** What pull requests add to the transcript. The model is not shown these. */
export type PullRequestEntry =
  | ({ type: "pull_request" } & Named)
  /** The agent asks for a grant to merge this commit. */
  | ({ type: "confirm_merge"; headSha: string } & Named);
