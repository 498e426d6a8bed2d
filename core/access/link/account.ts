import { and, eq, type SQL } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import type { Transaction } from "../../store/database.ts";
import { lockName } from "../../store/lock-name.ts";

export interface AccountId {
  platform: string;
  externalId: string;
}

type AccountColumns = Record<keyof AccountId, PgColumn>;

/** The condition for one account's rows, in any table that names accounts. */
export function isAccount(table: AccountColumns, account: AccountId | AccountColumns): SQL | undefined {
  return and(eq(table.platform, account.platform), eq(table.externalId, account.externalId));
}

/** Holds an account, known or not, until the transaction ends. */
export function lockAccount(tx: Transaction, { platform, externalId }: AccountId): Promise<void> {
  return lockName(tx, `${platform}:${externalId}`);
}
