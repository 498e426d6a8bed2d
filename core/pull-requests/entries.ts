/** What pull requests add to the transcript. The model is not shown these. */
export type PullRequestEntry = { type: "pull_request"; repository: string; number: number; url: string };
