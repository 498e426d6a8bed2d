import { Refusal } from "../errors.ts";
import { type Guarded, requireOpenAddress } from "./open-address.ts";

export const LOCAL_PATH = /^(file:\/\/)?\//;

/**
 * Checks a git remote. A local path is let through, since only an admin gives a remote.
 * A name that cannot be looked up is left to git, which may know a proxy or an ssh alias, and otherwise says so.
 */
export async function requireOpenRemote(hub: Guarded, url: string): Promise<void> {
  if (LOCAL_PATH.test(url)) return;
  await requireOpenAddress(hub, url).catch((error) => {
    if (error instanceof Refusal && error.code !== "NOT_FOUND") throw error;
  });
}
