import type { SQL } from "drizzle-orm";
import { and, eq, like, sql } from "drizzle-orm";
import { cutMiddle } from "../cut-middle.ts";
import type { Hub } from "../hub.ts";
import type { Change } from "../store/change.ts";
import { inChange } from "../store/change.ts";
import { messages } from "../threads/tables.ts";
import { lockThread, updateThread } from "../threads/update-thread.ts";
import { rouseThread } from "../wakes/rouse-thread.ts";
import { wakeWithin } from "../wakes/wake.ts";
import type { Watch } from "./tables.ts";

export const REPORT_CHARACTERS = 80_000;
export const BETWEEN_SIGHTINGS = "\n---\n";

export const reportKeyPrefix = ({ id }: Watch): string => `watch:${id}:`;

export const isUnreadReport = (watch: Watch, threadId: string): SQL | undefined =>
  and(
    eq(messages.threadId, threadId),
    like(messages.key, `${reportKeyPrefix(watch)}%`),
    sql`${messages.state} = 'unread'`,
  );

/**
 * Tells a watch's thread what it saw. A report that is still unread is folded into this one, so a thread that is busy,
 * paused or archived has one message of bounded size from each watch, which counts as one wake.
 */
export async function reportWatch(
  change: Change,
  watch: Watch,
  threadId: string,
  { key, seen, ending }: { key: string; seen: string; ending: string | undefined },
): Promise<void> {
  const { tx } = change;
  const thread = await lockThread(tx, threadId);
  const [earlier] = await tx.delete(messages).where(isUnreadReport(watch, threadId)).returning();
  if (earlier?.mode === "steer")
    await updateThread(tx, thread, { wakesSincePerson: Math.max(0, thread.wakesSincePerson - 1) });

  const what = `Your watch on ${watch.kind === "webhook" ? "a webhook" : watch.target} (your note: ${watch.note})`;
  const parts = [earlier?.text, seen && `${earlier ? "---" : `${what} saw:`}\n${seen}`, ending && `${what} ${ending}`];
  const text = cutMiddle(parts.filter(Boolean).join("\n"), REPORT_CHARACTERS);
  await wakeWithin(change, { type: "news", key, target: { threadId }, source: `${watch.kind} watch`, text });
}

/** A stop leaves a report unread. If that is full, no later one comes to wake the thread. */
export function rouseForReport(hub: Hub, watch: Watch, threadId: string): Promise<void> {
  return inChange(hub, async (change) => {
    const thread = await lockThread(change.tx, threadId);
    if (thread.isDue || thread.isPaused || thread.archived) return;
    const [report] = await change.tx.select().from(messages).where(isUnreadReport(watch, threadId));
    if (report) await rouseThread(change, thread, report);
  });
}
