import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { dataDirectory } from "../../bin/places.mjs";
import type { Hub } from "../hub.ts";

/** A worker's own port serves no app, so it goes by what the process that does has left in the data folder. */
function servedUrl({ env, url }: Hub): string {
  const kept = join(dataDirectory(env), "public-url");
  return (existsSync(kept) && readFileSync(kept, "utf8").trim()) || url;
}

/** Where people reach the hub. `browserUrl` is where the one who asks has the app open. */
export const appUrlOf = (hub: Hub, browserUrl?: string): string => hub.config.ROUSE_URL ?? browserUrl ?? servedUrl(hub);
