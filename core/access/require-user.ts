import { eq } from "drizzle-orm";
import { Refusal } from "../errors.ts";
import type { Queryable } from "../store/database.ts";
import { type User, users } from "./tables.ts";

export async function requireUser(db: Queryable, id: string): Promise<User> {
  const [user] = await db.select().from(users).where(eq(users.id, id));
  if (!user) throw new Refusal("NOT_FOUND", `There is no user ${id}.`);
  return user;
}
