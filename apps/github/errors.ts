import { RequestError } from "@octokit/request-error";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal, RetryLater } from "../../core/errors.ts";

/** Octokit's error, in the terms that tell the core whether and when to try again. */
export function translateGitHubError(error: unknown, now: Date): unknown {
  if (!(error instanceof RequestError) || !error.response || error.status >= 500) return error;
  const { headers } = error.response;
  const said = `GitHub answered ${error.status}: ${error.message}`;
  if (headers["retry-after"]) return new RetryLater(said, Number(headers["retry-after"]) * SECOND_MS);
  if (headers["x-ratelimit-remaining"] === "0" && [403, 429].includes(error.status)) {
    return new RetryLater(said, Math.max(SECOND_MS, Number(headers["x-ratelimit-reset"]) * SECOND_MS - now.getTime()));
  }
  if (error.status === 429 || /rate limit/i.test(error.message)) return new RetryLater(said, MINUTE_MS);
  if (error.status === 404) return new Refusal("NOT_FOUND", said);
  if ([405, 409].includes(error.status)) return new Refusal("CONFLICT", said);
  // The token was revoked. The next attempt mints another, or learns why it cannot.
  if (error.status === 401 && error.request.headers.authorization?.startsWith("token")) return new Error(said);
  if (error.status === 422) return new Refusal("BAD_REQUEST", said);
  const needed = headers["x-accepted-github-permissions"];
  return new Refusal("FORBIDDEN", needed ? `${said}. The GitHub App needs the permission ${needed}.` : said);
}

/** GraphQL reports its errors under a 200, where the hook that translates the others does not see them. */
export function refuseGraphqlError(error: unknown): never {
  const isAnswer = error instanceof Error && error.name === "GraphqlResponseError";
  if (isAnswer && /rate limit/i.test(error.message)) throw new RetryLater(error.message, MINUTE_MS);
  throw isAnswer ? new Refusal("BAD_REQUEST", error.message.replace(/^.*\n - /, "GitHub answered: ")) : error;
}
