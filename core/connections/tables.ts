import { pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";

/** Settings that were entered on the connect pages, under the names of the variables they stand in for. */
export const storedSettings = pgTable("stored_settings", {
  name: text().primaryKey(),
  sealed: text().notNull(),
  savedAt: instant().notNull(),
});
