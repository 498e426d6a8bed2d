import { randomBytes } from "node:crypto";
import { and, eq, gt, lte } from "drizzle-orm";
import { fromNow, HOUR_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { findActiveUser } from "./require-user.ts";
import { signInLinks, type User } from "./tables.ts";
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

export async function redeemSignInLink(hub: Hub, secret: string): Promise<User | undefined> {
  const [link] = await hub.db
    .delete(signInLinks)
    .where(and(eq(signInLinks.hash, hashToken(secret)), gt(signInLinks.expiresAt, hub.clock.now())))
    .returning();
  return link && findActiveUser(hub.db, link.userId);
}
