import { eq } from "drizzle-orm";
import { only, type Queryable } from "../store/database.ts";
import { type Thread, threads } from "./tables.ts";

// Neither asks who may see the thread. `requireThread` does.

export async function getThread(db: Queryable, id: string): Promise<Thread> {
  return only(await db.select().from(threads).where(eq(threads.id, id)));
}

export async function findThreadByCode(db: Queryable, code: string): Promise<Thread | undefined> {
  const [thread] = await db.select().from(threads).where(eq(threads.code, code.toUpperCase()));
  return thread;
}
