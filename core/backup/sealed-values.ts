import type { Sql, TransactionSql } from "postgres";

export interface SealedPlace {
  table: string;
  column: string;
  /** Set if the column is a JSON array, whose items may have this field. */
  field?: string;
}

const SEALED_FIELDS: SealedPlace[] = [{ table: "projects", column: "repositories", field: "sealedCredentials" }];

/** Everywhere that a value encrypted with the hub's key is stored: those fields, and each column named `sealed…`. */
export async function listSealedPlaces(sql: Sql | TransactionSql): Promise<SealedPlace[]> {
  const columns = await sql<SealedPlace[]>`select table_name as table, column_name as column
    from information_schema.columns where table_schema = current_schema() and column_name like 'sealed%' order by 1, 2`;
  return [...columns, ...SEALED_FIELDS];
}
