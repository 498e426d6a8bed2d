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

/** A person's turn that someone else's automation or agent has since written to. Neither may borrow the other's rights. */
export function servesTwoPeople({ turnAskerId, askerId }: Thread): boolean {
  return turnAskerId !== null && turnAskerId !== askerId;
}

/** The id of the person whose rights the agent has in its open turn. */
export function personIdOf(thread: Thread): string {
  if (!servesTwoPeople(thread)) return thread.askerId ?? thread.ownerId;
  throw new Refusal(
    "CONFLICT",
    "This needs one person's rights, and this turn has requests from two. Have the one who wants it ask again.",
  );
}

export async function findPersonOf(db: Queryable, thread: Thread): Promise<User> {
  return requireActiveUser(db, personIdOf(thread));
}
