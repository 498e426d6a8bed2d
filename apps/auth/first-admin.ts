import { eq } from "drizzle-orm";
import { createSignInLink } from "../../core/access/sign-in-links.ts";
import { FIRST_ADMIN_ID } from "../../core/access/tokens.ts";
import type { Hub } from "../../core/hub.ts";
import { authUsers } from "./tables.ts";

/** Only until the first admin has signed in: after that, whoever reads the hub's output has no way in. */
export async function firstSignInPath(hub: Hub): Promise<string | undefined> {
  const hasSignedIn = (await hub.db.$count(authUsers, eq(authUsers.hubUserId, FIRST_ADMIN_ID))) > 0;
  return hasSignedIn ? undefined : (await createSignInLink(hub, FIRST_ADMIN_ID)).path;
}
