import { and, eq } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { messages } from "./tables.ts";

/** Whether a thread was ever sent the message. Of a wait that has ended, that is all that is left. */
export async function hasMessage(db: Queryable, threadId: string, key: string): Promise<boolean> {
  return (await db.$count(messages, and(eq(messages.threadId, threadId), eq(messages.key, key)))) > 0;
}
