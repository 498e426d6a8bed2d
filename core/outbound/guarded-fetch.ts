import { isIP, type LookupFunction } from "node:net";
import { Agent, buildConnector, type RequestInit as UndiciInit, fetch as undiciFetch } from "undici";
import { Refusal } from "../errors.ts";
import { type Guarded, resolveOpenHost } from "./open-address.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

const agents = new WeakMap<Guarded, Agent>();

function createAgent(hub: Guarded): Agent {
  const lookup: LookupFunction = (host, _options, done) =>
    resolveOpenHost(hub, host).then(
      (addresses) => done(null, addresses),
      (error) => done(error, []),
    );
  const connect = buildConnector({ lookup, autoSelectFamily: true });
  return new Agent({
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
  const dispatcher = agents.get(hub) ?? createAgent(hub);
  agents.set(hub, dispatcher);
  return async (url, init) => {
    try {
      return (await undiciFetch(url, { ...(init as UndiciInit), dispatcher })) as unknown as Response;
    } catch (error) {
      throw error instanceof Error && error.cause instanceof Refusal ? error.cause : error;
    }
  };
}
