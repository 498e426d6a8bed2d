import { LinearError } from "@linear/sdk";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { Refusal, RetryLater } from "../../core/errors.ts";

/** Linear's allowance refills steadily, so a long wait for the whole of it would waste what is already back. */
const LONGEST_WAIT_MS = MINUTE_MS;
const LIMITS = ["requests", "endpoint-requests", "complexity"];
const FINAL = /input|forbidden|user.error|not.accessible|validation|graphql.error|usage.limit/i;

/** What the SDK's error says. It picks its class from `extensions.type`, which Linear does not always send. */
function readError(error: unknown): { status: number; kinds: string; words: string; headers?: Headers } | undefined {
  if (!(error instanceof LinearError)) return undefined;
  const { errors = [], headers } = error.raw?.response ?? {};
  const faults = errors as { message?: string; extensions?: Record<string, unknown> }[];
  return {
    status: error.status ?? 0,
    kinds: faults.map(({ extensions }) => `${extensions?.code} ${extensions?.type}`).join(" "),
    words: faults
      .map(({ message }) => message)
      .join("; ")
      .slice(0, 300),
    headers,
  };
}

export function isTokenRejected(error: unknown): boolean {
  const read = readError(error);
  return read?.status === 401 || /authentication.error/i.test(read?.kinds ?? "");
}

/** Something with this id has been created before: an earlier attempt got through. */
export const isRepeat = (error: unknown): boolean => error instanceof Refusal && error.code === "CONFLICT";

function waitFor(headers: Headers | undefined): number {
  const header = (name: string) => Number(headers?.get(name) ?? Number.NaN);
  if (header("retry-after") > 0) return header("retry-after") * SECOND_MS;
  const scarcest = LIMITS.find((limit) => header(`x-ratelimit-${limit}-remaining`) === 0) ?? "requests";
  // The reset is on Linear's clock, so it is measured against the real time.
  const untilReset = header(`x-ratelimit-${scarcest}-reset`) - Date.now();
  return Number.isNaN(untilReset) ? 10 * SECOND_MS : Math.min(Math.max(untilReset, SECOND_MS), LONGEST_WAIT_MS);
}

/** In the terms that tell the core whether and when to try again, and without the query and its variables. */
export function translateLinearError(error: unknown): unknown {
  const read = readError(error);
  if (!read) return error;
  const { status, kinds, words, headers } = read;
  const message = `Linear answered ${words || `HTTP ${status}`}`;
  if (status === 429 || /ratelimited/i.test(kinds)) return new RetryLater("Linear's rate limit", waitFor(headers));
  // What is waiting should still go out once the operator has mended the credentials.
  if (status >= 500 || isTokenRejected(error)) return new Error(message);
  if (/conflict on insert|already exists/i.test(words)) return new Refusal("CONFLICT", message);
  if (/not found/i.test(words)) return new Refusal("NOT_FOUND", message);
  return FINAL.test(kinds) ? new Refusal("FORBIDDEN", message) : new Error(message);
}
