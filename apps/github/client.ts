import { createAppAuth } from "@octokit/auth-app";
import { Octokit } from "@octokit/rest";
import type { Clock } from "../../core/clock.ts";
import { type Fetch, timedFetch } from "./conditional-fetch.ts";
import { translateGitHubError } from "./errors.ts";
import type { GitHubSettings } from "./settings.ts";

const silent = () => {};

/** Acts with an installation's token, or without one as the app. It never retries, since a repeated write may post twice. */
export function createGitHubClient(
  settings: GitHubSettings,
  clock: Clock,
  token?: string,
  fetch: Fetch = timedFetch,
): Octokit {
  const asApp = {
    authStrategy: createAppAuth,
    auth: { appId: settings.GITHUB_APP_ID, privateKey: settings.GITHUB_PRIVATE_KEY },
  };
  const octokit = new Octokit({
    baseUrl: settings.GITHUB_API_URL,
    userAgent: "rouse",
    log: { debug: silent, info: silent, warn: silent, error: silent },
    request: { fetch },
    ...(token ? { auth: token } : asApp),
  });
  octokit.hook.error("request", (error) => {
    throw translateGitHubError(error, clock.now());
  });
  return octokit;
}
