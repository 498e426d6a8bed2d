import { eq } from "drizzle-orm";
import { type User, users } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import type { Queryable } from "../store/database.ts";
import type { Thread } from "./tables.ts";

/** A user as they are now, for work that outlasts the request or the message that began it. */
export async function requireActiveUser(db: Queryable, id: string): Promise<User> {
  const [user] = await db.select().from(users).where(eq(users.id, id));
  if (!user || user.suspended) throw new Refusal("FORBIDDEN", `${user?.name ?? "The user"} has been suspended.`);
  return user;
}

/** The person whose rights a thread's agent has. */
export function findPersonOf(db: Queryable, { askerId, ownerId }: Thread): Promise<User> {
  return requireActiveUser(db, askerId ?? ownerId);
}
