import type { PlatformPerson, Standing } from "../../core/access/people.ts";
import type { SlackBot } from "./slack-message.ts";

/** The part of a `users.info` answer that says who someone is. */
export interface SlackUser {
  name?: string;
  real_name?: string;
  team_id?: string;
  deleted?: boolean;
  is_bot?: boolean;
  is_email_confirmed?: boolean;
  is_stranger?: boolean;
  is_restricted?: boolean;
  is_ultra_restricted?: boolean;
  enterprise_user?: { enterprise_id?: string; teams?: string[] };
  profile?: { real_name?: string; email?: string };
}

function standingOf(id: string, user: SlackUser | undefined, bot: SlackBot): Standing {
  if (user?.is_bot || id === "USLACKBOT") return "bot";
  const isInWorkspace = user?.team_id === bot.teamId || user?.enterprise_user?.teams?.includes(bot.teamId);
  if (!user || !isInWorkspace || user.is_stranger || user.deleted) return "outsider";
  return user.is_restricted || user.is_ultra_restricted ? "guest" : "member";
}

/** `user` is missing for someone whom Slack will not describe. */
export function toPerson(id: string, user: SlackUser | undefined, bot: SlackBot): PlatformPerson {
  return {
    platform: "slack",
    externalId: id,
    name: user?.profile?.real_name || user?.real_name || user?.name || id,
    email: user?.profile?.email,
    isEmailVerified: user?.is_email_confirmed,
    standing: standingOf(id, user, bot),
  };
}
