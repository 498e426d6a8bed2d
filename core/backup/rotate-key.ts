import type { Sql } from "postgres";
import { Refusal } from "../errors.ts";
import { createCipher } from "../secrets/cipher.ts";
import { resealBodies } from "../secrets/sealed-bodies.ts";
import { listSealedPlaces } from "./sealed-values.ts";

/** Encrypts every stored secret with `newKey`, in one transaction, and counts them. Safe to run again after a crash. */
export function rotateKey(sql: Sql, oldKey: string, newKey: string): Promise<number> {
  const [before, after] = [createCipher(oldKey), createCipher(newKey)];
  let count = 0;
  function reseal(sealed: string, table: string): string {
    count++;
    for (const cipher of [before, after]) {
      try {
        return after.encrypt(cipher.decrypt(sealed));
      } catch {}
    }
    throw new Refusal("CONFLICT", `A secret in ${table} was not saved with the present key. Nothing has been changed.`);
  }

  return sql.begin(async (tx) => {
    for (const { table, column, field } of await listSealedPlaces(tx)) {
      await tx`lock table ${tx(table)} in exclusive mode`;
      const rows = await tx`select ctid::text as place, ${tx(column)}::text as value
        from ${tx(table)} where ${tx(column)} is not null`;
      for (const { place, value } of rows) {
        const inJson = (name: string, item: string) => (name === field ? reseal(item, table) : item);
        const next = field ? tx`${JSON.stringify(JSON.parse(value), inJson)}::text::jsonb` : reseal(value, table);
        await tx`update ${tx(table)} set ${tx(column)} = ${next} where ctid = ${place}::tid`;
      }
    }
    await resealBodies(tx, before, after);
    return count;
  });
}
