import { and, eq, inArray, isNotNull, sql } from "drizzle-orm";
import type { Queryable } from "../store/database.ts";
import { messages, type Thread } from "../threads/tables.ts";

/** Whether a person has written `other`'s code to `thread`. For a private one, only those who take part in it count. */
export async function wasNamedByPerson(db: Queryable, thread: Thread, other: Thread): Promise<boolean> {
  const byPerson = other.participants ? inArray(messages.userId, other.participants) : isNotNull(messages.userId);
  const namesIt = sql`${messages.text} ~* ${`\\m${other.code}\\M`}`;
  const naming = and(eq(messages.threadId, thread.id), byPerson, eq(messages.state, "read"), namesIt);
  return (await db.$count(messages, naming)) > 0;
}
