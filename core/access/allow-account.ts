import { and, eq } from "drizzle-orm";
import type { Transaction } from "../store/database.ts";
import { lockName } from "../store/lock-name.ts";
import { type AccountId, isAccount } from "./link/account.ts";
import { accounts, users } from "./tables.ts";
import { FIRST_ADMIN_ID } from "./tokens.ts";

/** Whether the user has accounts, and an admin has removed each. The answer holds until the transaction ends. */
async function isShutOut(tx: Transaction, userId: string): Promise<boolean> {
  await lockName(tx, `accounts of ${userId}`);
  const owned = await tx.select().from(accounts).where(eq(accounts.userId, userId));
  return owned.length > 0 && owned.every(({ allowed }) => allowed === false);
}

async function setSuspended(tx: Transaction, userId: string, suspended: boolean): Promise<void> {
  if (userId !== FIRST_ADMIN_ID) await tx.update(users).set({ suspended }).where(eq(users.id, userId));
}

/** Tokens, sign-in links and automations are the user's, and would outlast the accounts that let them in. */
export async function suspendIfShutOut(tx: Transaction, userId: string): Promise<void> {
  if (await isShutOut(tx, userId)) await setSuspended(tx, userId, true);
}

export async function allowAccount(tx: Transaction, userId: string, account: AccountId): Promise<void> {
  if (await isShutOut(tx, userId)) await setSuspended(tx, userId, false);
  await tx.update(accounts).set({ allowed: true }).where(isAccount(accounts, account));
}

/** False, with nothing changed, for an account that was not allowed, such as a member's. */
export async function removeAccount(tx: Transaction, userId: string, account: AccountId): Promise<boolean> {
  const { count } = await tx
    .update(accounts)
    .set({ allowed: false })
    .where(and(isAccount(accounts, account), eq(accounts.allowed, true)));
  if (count > 0) await suspendIfShutOut(tx, userId);
  return count > 0;
}
