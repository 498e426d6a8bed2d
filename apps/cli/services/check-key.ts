import { listSealedPlaces } from "../../../core/backup/sealed-values.ts";
import type { Hub } from "../../../core/hub.ts";

/**
 * Refuses if a sample of the stored secrets does not open. A process that joins with another key otherwise seems well,
 * while it saves secrets that no other can read.
 */
export async function checkSecretKey({ db, cipher }: Pick<Hub, "db" | "cipher">): Promise<void> {
  const sql = db.$client;
  for (const { table, column, field } of await listSealedPlaces(sql)) {
    if (field) continue;
    const [row] =
      await sql`select ${sql(column)} as sealed from ${sql(table)} where ${sql(column)} is not null limit 1`;
    if (row) cipher.decrypt(row.sealed);
  }
}
