import { index, json, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import { instant, randomId } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";

/** A tool call that would outlast its thread, made in a turn that no person started. */
export const confirmations = pgTable(
  "confirmations",
  {
    id: randomId(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    tool: text().notNull(),
    input: json().$type<Record<string, unknown>>().notNull(),
    summary: text().notNull(),
    /** For a call that changes someone's own things: that person, who alone may approve it. */
    personalTo: uuid().references(() => users.id),
    state: text().$type<"pending" | "approved" | "declined">().notNull().default("pending"),
    decidedBy: uuid().references(() => users.id),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.threadId), index().on(table.personalTo), index().on(table.decidedBy)],
);

export type Confirmation = typeof confirmations.$inferSelect;
