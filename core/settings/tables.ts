import { jsonb, pgTable, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import type { Settings } from "./reactions.ts";

export const settings = pgTable("settings", {
  /** Null: the organization's. */
  userId: uuid()
    .references(() => users.id)
    .unique("settings_user", { nulls: "not distinct" }),
  value: jsonb().$type<Settings>().notNull(),
});
