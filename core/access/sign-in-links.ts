import { randomBytes } from "node:crypto";
import { and, eq, gt, lte, not } from "drizzle-orm";
import { fromNow, HOUR_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import type { Queryable } from "../store/database.ts";
import { signInLinks, type User, users } from "./tables.ts";
import { hashToken } from "./tokens.ts";

/** The secret is in the fragment, which reaches no access log, and which a chat's link preview cannot use up. */
export async function createSignInLink(
  hub: Hub,
  userId: string,
  lifeMs = HOUR_MS,
): Promise<{ path: string; expiresAt: Date }> {
  const secret = randomBytes(24).toString("base64url");
  const expiresAt = fromNow(hub.clock, lifeMs);
  await hub.db.delete(signInLinks).where(lte(signInLinks.expiresAt, hub.clock.now()));
  await hub.db.insert(signInLinks).values({ hash: hashToken(secret), userId, expiresAt });
  return { path: `/sign-in#${secret}`, expiresAt };
}

export async function findActiveUser(db: Queryable, id: string): Promise<User | undefined> {
  const [user] = await db
    .select()
    .from(users)
    .where(and(eq(users.id, id), not(users.suspended)));
  return user;
}

export async function redeemSignInLink(hub: Hub, secret: string): Promise<User | undefined> {
  const [link] = await hub.db
    .delete(signInLinks)
    .where(and(eq(signInLinks.hash, hashToken(secret)), gt(signInLinks.expiresAt, hub.clock.now())))
    .returning();
  return link && findActiveUser(hub.db, link.userId);
}
