import { LRUCache } from "lru-cache";
import type { Hub } from "../hub.ts";
import { credentialsOf } from "../mcp/server-settings.ts";
import type { McpServer } from "../mcp/tables.ts";
import type { Masker } from "../secrets/masker.ts";
import type { Queryable } from "../store/database.ts";
import { decrypt, findInReach, type Reach } from "./in-reach.ts";
import type { Variable } from "./tables.ts";

// Working a secret's forms out takes longer than the query does. A sealed value is never the same twice.
const maskers = new LRUCache<string, { parent: Masker; masker: Masker }>({ max: 200 });

/** Never throws: a message must be stored even when a value cannot be decrypted. */
export function maskerFor(hub: Hub, [rows, servers]: [Variable[], McpServer[]]): Masker {
  const sources = [
    ...rows
      .filter(({ isSensitive }) => isSensitive)
      .map((row) => ({ sealed: row.sealedValue, open: () => [decrypt(hub, row)] })),
    ...servers.map((server) => ({ sealed: server.sealedSettings, open: () => credentialsOf(hub.cipher, server) })),
  ];
  if (sources.length === 0) return hub.masker;
  const key = sources.map(({ sealed }) => sealed?.slice(0, 16)).join();
  const readable = ({ open }: (typeof sources)[number]) => {
    try {
      return open();
    } catch {
      return [];
    }
  };
  const known = maskers.get(key);
  const masker = known?.parent === hub.masker ? known.masker : hub.masker.including(sources.flatMap(readable));
  maskers.set(key, { parent: hub.masker, masker });
  return masker;
}

/** Hides the hub's own secrets and every sensitive value within the thread's reach. */
export async function threadMasker(hub: Hub, db: Queryable, thread: Reach): Promise<Masker> {
  return maskerFor(hub, await findInReach(db, thread));
}
