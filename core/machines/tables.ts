import { sql } from "drizzle-orm";
import { boolean, index, pgTable, uuid } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";

/** Written before a machine is made, so that one which a crash left half made is still found. */
export const machines = pgTable(
  "machines",
  {
    id: uuid().primaryKey(),
    isAwake: boolean().notNull(),
    usedAt: instant().notNull(),
  },
  (table) => [index("machines_awake").on(table.usedAt).where(sql`${table.isAwake}`)],
);
