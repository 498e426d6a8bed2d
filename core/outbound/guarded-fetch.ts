import { isIP, type LookupFunction } from "node:net";
import type * as Undici from "undici";
import { Refusal } from "../errors.ts";
import { type Guarded, resolveOpenHost } from "./open-address.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** An answer is read into the memory of a worker that other threads share. */
const MAX_ANSWER_BYTES = 64 * 2 ** 20;

const agents = new WeakMap<Guarded, Undici.Agent>();

function createAgent({ Agent, buildConnector }: typeof Undici, hub: Guarded): Undici.Agent {
  const lookup: LookupFunction = (host, _options, done) =>
    resolveOpenHost(hub, host).then(
      (addresses) => done(null, addresses),
      (error) => done(error, []),
    );
  const connect = buildConnector({ lookup, autoSelectFamily: true });
  return new Agent({
    maxResponseSize: MAX_ANSWER_BYTES,
    connect(target, done) {
      // Node connects to a literal address without calling `lookup`.
      if (!isIP(target.hostname)) return connect(target, done);
      resolveOpenHost(hub, target.hostname).then(
        () => connect(target, done),
        (error) => done(error, null),
      );
    },
  });
}

/** `fetch` for a URL that a user supplied. Each connection is checked as it is made, so redirects are covered. */
export function guardedFetch(hub: Guarded): Fetch {
  return async (url, init) => {
    // Loading it takes 100 ms, and many hubs never need it.
    const undici = await import("undici");
    const dispatcher = agents.get(hub) ?? createAgent(undici, hub);
    agents.set(hub, dispatcher);
    try {
      return (await undici.fetch(url, { ...(init as Undici.RequestInit), dispatcher })) as unknown as Response;
    } catch (error) {
      throw error instanceof Error && error.cause instanceof Refusal ? error.cause : error;
    }
  };
}
