import { and, between, desc, eq, inArray } from "drizzle-orm";
import { toolCallsOf } from "../agent/messages.ts";
import type { Queryable } from "../store/database.ts";
import { entries, type Thread } from "../threads/tables.ts";

/** The last point in a thread's transcript at which every tool call had its result. */
export async function findSettledSeq(db: Queryable, thread: Thread): Promise<number> {
  if (thread.openTurn === null) return thread.lastSeq;
  const [last] = await db
    .select()
    .from(entries)
    .where(
      and(
        eq(entries.threadId, thread.id),
        between(entries.seq, thread.openTurn, thread.lastSeq),
        inArray(entries.type, ["assistant", "tool_result"]),
      ),
    )
    .orderBy(desc(entries.seq))
    .limit(1);
  return last?.body.type === "assistant" && toolCallsOf(last.body.message).length > 0 ? last.seq - 1 : thread.lastSeq;
}
