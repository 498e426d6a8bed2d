import { eq } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Queryable } from "../store/database.ts";
import { type User, users } from "./tables.ts";

async function findUser(db: Queryable, id: string): Promise<User | undefined> {
  const [user] = await db.select().from(users).where(eq(users.id, id));
  return user;
}

export async function requireUser(db: Queryable, id: string): Promise<User> {
  const user = await findUser(db, id);
  if (!user) throw new Refusal("NOT_FOUND", `There is no user ${id}.`);
  return user;
}

export async function findActiveUser(db: Queryable, id: string): Promise<User | undefined> {
  const user = await findUser(db, id);
  return user?.suspended ? undefined : user;
}

/** A user as they are now, for work that outlasts the request or the message that began it. */
export async function requireActiveUser(db: Queryable, id: string): Promise<User> {
  const user = await findUser(db, id);
  if (!user || user.suspended) throw new Refusal("FORBIDDEN", `${user?.name ?? "The user"} has been suspended.`);
  return user;
}
