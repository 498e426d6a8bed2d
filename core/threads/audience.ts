import { and, inArray, like } from "drizzle-orm";
import { addressKey } from "../outbox/outgoing.ts";
import type { Queryable } from "../store/database.ts";
import { conversations } from "../wakes/tables.ts";
import { type Thread, threads } from "./tables.ts";

/** Who hears what a private thread says. A channel has more readers than those who have written there. */
export interface Audience {
  userIds: string[];
  /** Slack's, less direct messages. */
  channels: string[];
}

export const isDirectMessage = (channel: string): boolean => channel.startsWith("D");

/** A helper's reports reach the threads above it, so their audience is its own. Nothing if any of them is open. */
export async function findAudience(db: Queryable, thread: Thread): Promise<Audience | undefined> {
  if (!thread.participants) return undefined;
  const isInSlack = and(
    inArray(conversations.threadId, [thread.id, ...thread.payers]),
    like(conversations.key, "slack:%"),
  );
  const [above, places] = await Promise.all([
    db.select().from(threads).where(inArray(threads.id, thread.payers)),
    db.select().from(conversations).where(isInSlack),
  ]);
  if (above.some(({ participants }) => !participants)) return undefined;
  // After `!new`, a thread goes on speaking in a conversation that is no longer its own.
  const spokenIn = [thread, ...above]
    .flatMap(({ home, turnPlaces, turnListeners }) => [...(home ? [home] : []), ...turnPlaces, ...turnListeners])
    .filter(({ platform }) => platform === "slack");
  const keys = [...places.map(({ key }) => key), ...spokenIn.map(addressKey)];
  return {
    userIds: [...new Set([thread, ...above].flatMap(({ participants }) => participants ?? []))],
    channels: keys.flatMap((key) => key.split(":")[1] ?? []).filter((channel) => !isDirectMessage(channel)),
  };
}
