import {
  LogLevel,
  WebAPIPlatformError,
  WebAPIRateLimitedError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { SECOND_MS } from "../../core/clock.ts";
import { Refusal, RetryLater } from "../../core/errors.ts";
import type { SlackSettings } from "./settings.ts";

// A wrong token is among these, because messages should still go out once the operator has fixed it.
const PASSING_ERRORS =
  /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited|invalid_auth|not_authed|account_inactive|token_)/;

const silent = () => {};
/** Failures are thrown, and logged masked by whoever catches them. */
export const silentLogger = {
  debug: silent,
  info: silent,
  warn: silent,
  error: silent,
  setLevel: silent,
  setName: silent,
  getLevel: () => LogLevel.ERROR,
};

/** Retries are the outbox's business: the SDK's own would post twice after an unclear failure. */
export function clientOptions(settings: SlackSettings): WebClientOptions {
  return {
    slackApiUrl: settings.SLACK_API_URL,
    retryConfig: { retries: 0 },
    rejectRateLimitedCalls: true,
    timeout: 15 * SECOND_MS,
    logger: silentLogger,
  };
}

export function createSlackClient(settings: SlackSettings): WebClient {
  return new WebClient(settings.SLACK_BOT_TOKEN, clientOptions(settings));
}

export const slackErrorCode = (error: unknown): string | undefined =>
  error instanceof WebAPIPlatformError ? error.data.error : undefined;

/** The SDK's error, in the terms that tell the core whether and when to try again. */
export function translateSlackError(error: unknown): unknown {
  if (error instanceof WebAPIRateLimitedError)
    return new RetryLater("Slack's rate limit", error.retryAfter * SECOND_MS);
  const code = slackErrorCode(error);
  return code && !PASSING_ERRORS.test(code) ? new Refusal("FORBIDDEN", `Slack answered ${code}`) : error;
}

/** For `catch`: gives nothing where Slack says no for good, and throws what may pass. */
export function unlessRefused(error: unknown): undefined {
  if (!(translateSlackError(error) instanceof Refusal)) throw error;
}
