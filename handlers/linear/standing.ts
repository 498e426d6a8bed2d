import type { PlatformPerson, Standing } from "../../core/access/people.ts";
import type { LinearComment } from "./payloads.ts";

export interface LinearUser {
  name: string;
  email: string;
  active: boolean;
  guest: boolean;
  app: boolean;
}

function standingOf(user: LinearUser | undefined): Standing {
  if (user?.app) return "bot";
  if (!user?.active) return "outsider";
  return user.guest ? "guest" : "member";
}

/** `user` is missing for someone outside the workspace. */
export function toPerson(id: string, user: LinearUser | undefined): PlatformPerson {
  const standing = standingOf(user);
  // People sign in to Linear by their address. An app's is made up.
  const isEmailVerified = standing === "member";
  return { platform: "linear", externalId: id, name: user?.name || id, email: user?.email, isEmailVerified, standing };
}

/** Written by an integration, or synced with Slack, GitHub or a help desk: its `user` proves nothing. */
export function isFromElsewhere({ botActor, externalUser, externalUserId, syncedWith }: LinearComment): boolean {
  return Boolean(botActor || externalUser || externalUserId) || Object.keys(syncedWith ?? {}).length > 0;
}
