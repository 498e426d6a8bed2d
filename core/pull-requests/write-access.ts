import type { User } from "../access/tables.ts";
import type { Hub } from "../hub.ts";

/** Whether a user may have the hub merge into a repository, or push to other people's branches there. */
export async function mayWrite(hub: Hub, user: User, repository: string): Promise<boolean> {
  if (user.suspended) return false;
  return user.role === "admin" || ((await hub.codeHost?.hasWriteAccess(repository, user)) ?? false);
}
