import { LinearClient, LinearSdk } from "@linear/sdk";
import { type Clock, fromNow, MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import { RetryLater } from "../../core/errors.ts";
import { isTokenRejected, translateLinearError } from "./errors.ts";
import type { TokenSource } from "./tokens.ts";

const TIMEOUT_MS = 15 * SECOND_MS;
/** The share of the hourly allowance that is kept for answers. */
const RESERVE = 0.25;

export interface LinearApi {
  sdk: LinearSdk;
  /** For reads, where the SDK's models would spend one request on each relation. */
  query<Data>(document: string, variables?: Record<string, unknown>): Promise<Data>;
  /** Whether a request that could be left out should be. */
  isScarce(): boolean;
}

export function createLinearApi(apiUrl: string, getToken: TokenSource, clock: Clock): LinearApi {
  let closedUntil = new Date(0);
  let scarceUntil = new Date(0);

  async function request<Data>(accessToken: string, document: string, variables?: Record<string, unknown>) {
    const { client } = new LinearClient({ accessToken, apiUrl, signal: AbortSignal.timeout(TIMEOUT_MS) });
    const { data, headers } = await client.rawRequest<Data, Record<string, unknown>>(document, variables);
    const [limit = 0, left = 0] = ["limit", "remaining"].map((name) =>
      Number(headers?.get(`x-ratelimit-requests-${name}`)),
    );
    scarceUntil = fromNow(clock, left < limit * RESERVE ? MINUTE_MS : 0);
    return data as Data;
  }

  async function query<Data>(document: string, variables?: Record<string, unknown>): Promise<Data> {
    // One refusal tells every lane to wait.
    const waitMs = closedUntil.getTime() - clock.now().getTime();
    if (waitMs > 0) throw new RetryLater("Linear's rate limit", waitMs);
    const token = await getToken();
    try {
      return await request<Data>(token, document, variables).catch(async (error) => {
        const renewed = isTokenRejected(error) ? await getToken(token) : token;
        if (renewed === token) throw error;
        return request<Data>(renewed, document, variables);
      });
    } catch (error) {
      const translated = translateLinearError(error);
      if (translated instanceof RetryLater) closedUntil = fromNow(clock, translated.delayMs);
      throw translated;
    }
  }

  return { sdk: new LinearSdk(query), query, isScarce: () => clock.now() < scarceUntil };
}
