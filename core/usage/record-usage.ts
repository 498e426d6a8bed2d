import { sql } from "drizzle-orm";
import type { Change } from "../store/change.ts";
import { type EntryBody, usagesIn } from "../threads/entry.ts";
import type { Thread } from "../threads/tables.ts";
import { usage } from "./tables.ts";

export const dayOf = (date: Date): string => date.toISOString().slice(0, 10);

/** Books the model calls among a thread's new entries. */
export async function recordUsage({ hub, tx }: Change, thread: Thread, bodies: EntryBody[]): Promise<void> {
  const calls = usagesIn(bodies);
  if (calls.length === 0) return;
  await tx
    .insert(usage)
    .values({
      day: dayOf(hub.clock.now()),
      threadId: thread.id,
      projectId: thread.projectId,
      userId: thread.ownerId,
      dollars: calls.reduce((sum, call) => sum + call.cost.total, 0),
      tokens: calls.reduce((sum, call) => sum + call.totalTokens, 0),
    })
    .onConflictDoUpdate({
      target: [usage.day, usage.threadId],
      set: { dollars: sql`${usage.dollars} + excluded.dollars`, tokens: sql`${usage.tokens} + excluded.tokens` },
    });
}
