import type { Hub } from "../../core/hub.ts";
import type { Connection } from "../../core/platform.ts";
import { looksJob } from "../../core/pull-requests/looks-job.ts";
import { mergePullRequest } from "../../core/pull-requests/merge-tool.ts";
import { mergesJob } from "../../core/pull-requests/merges-job.ts";
import { reviewsJob } from "../../core/pull-requests/reviews-job.ts";
import { submitReview } from "../../core/pull-requests/submit-review-tool.ts";
import { githubAddress } from "../../handlers/github/address.ts";
import { createCodeHost } from "./code-host.ts";
import { connectGitHub } from "./connection.ts";
import { createGitHubFrontEnd } from "./front-end.ts";
import { createObserver } from "./observer.ts";
import { pollsJob } from "./polls-job.ts";
import { publishReview } from "./publish-review.ts";
import type { GitHubSettings } from "./settings.ts";
import { actingTools } from "./tools/acting-tools.ts";
import { readingTools } from "./tools/reading-tools.ts";

export function assembleGitHub(hub: Hub, settings: GitHubSettings): Connection {
  const github = connectGitHub(hub, settings);
  const reviews = reviewsJob({ publish: (review) => publishReview(github, review), conversationOf: githubAddress });
  return {
    frontEnd: createGitHubFrontEnd(github),
    codeHost: createCodeHost(github),
    tools: [...readingTools(github), ...actingTools(github), mergePullRequest, submitReview],
    jobs: [looksJob(createObserver(github)), mergesJob, reviews, pollsJob(github)],
  };
}
