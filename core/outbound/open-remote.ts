import { Refusal } from "../errors.ts";
import { type Guarded, requireOpenAddress } from "./open-address.ts";

const LOOPBACK = "127.0.0.0/8";
const LOCAL_PATH = /^(file:\/\/)?\//;

/**
 * Checks a git remote, which only an admin gives. One on the hub's own host is let through, as a local path is.
 * A name that cannot be looked up is left to git, which may know a proxy or an ssh alias, and otherwise says so.
 */
export async function requireOpenRemote(hub: Guarded, url: string): Promise<void> {
  if (LOCAL_PATH.test(url)) return;
  const config = { ROUSE_ALLOWED_RANGES: [...hub.config.ROUSE_ALLOWED_RANGES, LOOPBACK] };
  await requireOpenAddress({ config }, url).catch((error) => {
    if (error instanceof Refusal && error.code !== "NOT_FOUND") throw error;
  });
}
