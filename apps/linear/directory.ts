import { LRUCache } from "lru-cache";
import type { PlatformPerson } from "../../core/access/people.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { orIfRefused } from "../../core/errors.ts";
import type { LinearBot } from "../../handlers/linear/read-text.ts";
import { type LinearUser, toPerson } from "../../handlers/linear/standing.ts";
import type { LinearApi } from "./client.ts";

/** How long someone who was made a guest can still command the hub. */
const TTL_MS = 5 * MINUTE_MS;

const VIEWER = "query viewer { viewer { id displayName organization { name } } }";
const USER = "query user($id: String!) { user(id: $id) { name email active guest app } }";

interface Viewer {
  id: string;
  displayName: string;
  organization: { name: string };
}

/** Who is who in the workspace. */
export interface LinearDirectory {
  bot(): Promise<LinearBot>;
  person(id: string): Promise<PlatformPerson>;
}

export const readViewer = async (api: LinearApi): Promise<Viewer> =>
  (await api.query<{ viewer: Viewer }>(VIEWER)).viewer;

export function createDirectory(api: LinearApi, handle: string): LinearDirectory {
  // What was last known serves while Linear will not answer, so that a stop is obeyed even then.
  const keeping = { ttl: TTL_MS, noDeleteOnFetchRejection: true };
  const identity = new LRUCache<string, LinearBot>({
    ...keeping,
    max: 1,
    fetchMethod: async () => ({ ...(await readViewer(api)), handle }),
  });
  const people = new LRUCache<string, PlatformPerson>({
    ...keeping,
    max: 10_000,
    async fetchMethod(id) {
      const answer = await api.query<{ user: LinearUser }>(USER, { id }).catch(orIfRefused("NOT_FOUND"));
      return toPerson(id, answer?.user);
    },
  });
  // With nothing to fall back on, Linear's own error is the answer.
  const fetch = <Value extends object>(cache: LRUCache<string, Value>, key: string) =>
    cache.forceFetch(key, { allowStaleOnFetchRejection: cache.peek(key, { allowStale: true }) !== undefined });
  return { bot: () => fetch(identity, "bot"), person: (id) => fetch(people, id) };
}
