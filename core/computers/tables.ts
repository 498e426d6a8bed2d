import { pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import { instant, randomId } from "../store/columns.ts";

/** A folder that a person has offered with `rouse connect`. */
export const computers = pgTable(
  "computers",
  {
    id: randomId(),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    name: text().notNull(),
    folder: text().notNull(),
    /** Where the computer keeps its commands' output and exit codes. */
    records: text().notNull(),
    /** Moved on for as long as its connection lasts. */
    connectedUntil: instant().notNull(),
  },
  (table) => [uniqueIndex().on(table.ownerId, table.name, table.folder)],
);

export type Computer = typeof computers.$inferSelect;
