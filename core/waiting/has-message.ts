import { and, eq } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { messages } from "../threads/tables.ts";

/** A wait may end while its tool call is being recovered. Its message is then all that is left of it. */
export async function hasMessage(db: Queryable, threadId: string, key: string): Promise<boolean> {
  return (await db.$count(messages, and(eq(messages.threadId, threadId), eq(messages.key, key)))) > 0;
}
