import { and, eq, inArray, notExists, or, sql } from "drizzle-orm";
import type { Transaction } from "../../store/database.ts";
import { accounts, type User, users } from "../tables.ts";
import { type AccountId, isAccount } from "./account.ts";
import { verifiedAddresses } from "./tables.ts";

/** Only ASCII is folded: `toLowerCase` would make the Kelvin sign a k, and two addresses one. */
export const foldAddress = (email: string): string => email.trim().replace(/[A-Z]/g, (letter) => letter.toLowerCase());

/**
 * The one user whom a new account on `platform` belongs to by its verified address. That is a user with an account
 * verified for the same address, or one whom an admin gave the address and who has no account yet.
 */
export async function findUserByAddress(tx: Transaction, platform: string, address: string): Promise<User | undefined> {
  const verified = tx
    .select({ id: accounts.userId })
    .from(verifiedAddresses)
    .innerJoin(accounts, isAccount(accounts, verifiedAddresses))
    .where(eq(verifiedAddresses.address, address));
  const awaited = and(
    sql`lower(${users.email} collate "C") = ${address}`,
    notExists(tx.select().from(accounts).where(eq(accounts.userId, users.id))),
  );
  const [user, another] = await tx
    .select()
    .from(users)
    .where(or(inArray(users.id, verified), awaited));
  if (!user || another) return undefined;
  // A second account on one platform means that the address has passed to someone else.
  const sameKind = await tx.$count(accounts, and(eq(accounts.userId, user.id), eq(accounts.platform, platform)));
  return sameKind === 0 ? user : undefined;
}

export async function recordAddress(tx: Transaction, account: AccountId, address: string | null): Promise<void> {
  if (address === null) {
    await tx.delete(verifiedAddresses).where(isAccount(verifiedAddresses, account));
    return;
  }
  await tx
    .insert(verifiedAddresses)
    .values({ platform: account.platform, externalId: account.externalId, address })
    .onConflictDoUpdate({ target: [verifiedAddresses.platform, verifiedAddresses.externalId], set: { address } });
}
