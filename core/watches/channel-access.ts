import { listExternalIds } from "../access/people.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { findAudience, isDirectMessage } from "../threads/audience.ts";
import type { Thread } from "../threads/tables.ts";
import type { Place } from "../wakes/front-end.ts";

async function canRead(hub: Hub, userId: string, place: Place): Promise<boolean> {
  const own = await listExternalIds(hub.db, userId, "slack");
  const answers = await Promise.all(own.map((externalId) => place.canBeReadBy(externalId)));
  return answers.includes(true);
}

/** Whether everyone who can read a thread, in the hub or where it talks in Slack, can read a private channel too. */
async function keepsSecret(hub: Hub, thread: Thread, channel: string, place: Place, readerId: string) {
  const audience = await findAudience(hub.db, thread);
  if (!audience || audience.channels.some((other) => other !== channel)) return false;
  const others = audience.userIds.filter((userId) => userId !== readerId);
  return !(await Promise.all(others.map((userId) => canRead(hub, userId, place)))).includes(false);
}

export interface ChannelAccess {
  isPrivate: boolean;
  /** Whether the thread that was asked about may be told what is said there. */
  suitsThread: boolean;
}

/** Asks Slack whether a user may watch a channel as things stand now, and refuses if not. */
export async function requireChannelAccess(
  hub: Hub,
  userId: string,
  channel: string,
  thread?: Thread,
): Promise<ChannelAccess> {
  if (isDirectMessage(channel))
    throw new Refusal("BAD_REQUEST", `${channel} is a direct message. Invite the bot to a channel, and watch that.`);
  const place = await hub.frontEnds.get("slack")?.describePlace?.(channel);
  if (!place) throw new Refusal("CONFLICT", "Slack is not connected.");
  if (!place.hasBot)
    throw new Refusal("FORBIDDEN", `The bot is not in ${channel}, and hears nothing there. Invite the bot first.`);
  if (!(await canRead(hub, userId, place)))
    throw new Refusal("FORBIDDEN", `${channel} is not a channel that the person asking can read in Slack.`);
  const { isPrivate } = place;
  return { isPrivate, suitsThread: !thread || !isPrivate || (await keepsSecret(hub, thread, channel, place, userId)) };
}

/** The same for a thread's own watch which, unlike an automation, has no other thread to turn to. */
export async function requireChannelFor(
  hub: Hub,
  userId: string,
  channel: string,
  thread?: Thread,
): Promise<ChannelAccess> {
  const access = await requireChannelAccess(hub, userId, channel, thread);
  if (access.suitsThread) return access;
  throw new Refusal(
    "FORBIDDEN",
    `${channel} is private, and people outside it can read this thread. Ask in that channel, or in a direct message.`,
  );
}
