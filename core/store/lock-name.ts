import { sql } from "drizzle-orm";
import type { Transaction } from "./database.ts";

/** Holds a name until the transaction ends, for something that has no row to lock yet. */
export async function lockName(tx: Transaction, name: string): Promise<void> {
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${name}, 0))`);
}
