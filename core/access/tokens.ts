import { hash, randomBytes } from "node:crypto";
import { and, eq, getTableColumns, ne, not } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import { only } from "../store/database.ts";
import { apiTokens, type User, users } from "./tables.ts";

/** Fixed, so that hubs starting together agree on who the first admin is. */
export const FIRST_ADMIN_ID = "00000000-0000-4000-8000-000000000001";
/** Until they link an account. */
export const FIRST_ADMIN_NAME = "Admin";
const FIRST_TOKEN_ID = "00000000-0000-4000-8000-000000000002";

export const hashToken = (token: string): string => hash("sha256", token);

export function generateToken(): string {
  return `rouse_${randomBytes(24).toString("base64url")}`;
}

export async function createToken(hub: Hub, userId: string, name: string): Promise<{ id: string; token: string }> {
  const token = generateToken();
  const values = { userId, name, hash: hashToken(token), createdAt: hub.clock.now() };
  return { ...only(await hub.db.insert(apiTokens).values(values).returning({ id: apiTokens.id })), token };
}

export async function findTokenUser(hub: Hub, token: string): Promise<User | undefined> {
  const [user] = await hub.db
    .select(getTableColumns(users))
    .from(apiTokens)
    .innerJoin(users, eq(users.id, apiTokens.userId))
    .where(and(eq(apiTokens.hash, hashToken(token)), not(users.suspended)));
  return user;
}

/** Makes `token` the first admin's ROUSE_TOKEN, in place of any earlier one. */
export async function ensureFirstAdmin(hub: Hub, token: string): Promise<void> {
  const createdAt = hub.clock.now();
  const hash = hashToken(token);
  await hub.db
    .insert(users)
    .values({ id: FIRST_ADMIN_ID, name: FIRST_ADMIN_NAME, role: "admin", createdAt })
    .onConflictDoNothing();
  await hub.db.delete(apiTokens).where(and(eq(apiTokens.id, FIRST_TOKEN_ID), ne(apiTokens.hash, hash)));
  await hub.db
    .insert(apiTokens)
    .values({ id: FIRST_TOKEN_ID, userId: FIRST_ADMIN_ID, name: "ROUSE_TOKEN", hash, createdAt })
    .onConflictDoNothing();
}
