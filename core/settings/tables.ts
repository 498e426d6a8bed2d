import { jsonb, pgTable, text } from "drizzle-orm/pg-core";
import type { Settings } from "./reactions.ts";

export const settings = pgTable("settings", {
  /** "org", or a user's id. */
  scope: text().primaryKey(),
  value: jsonb().$type<Settings>().notNull(),
});
