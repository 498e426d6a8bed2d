import { bigint, date, doublePrecision, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";

/** One row for each thread and day (UTC), so that turns running at once never wait for each other's lock. */
export const usage = pgTable(
  "usage",
  {
    day: date().notNull(),
    threadId: uuid().notNull(),
    projectId: uuid().notNull(),
    /** The thread's owner. */
    userId: uuid()
      .notNull()
      .references(() => users.id),
    dollars: doublePrecision().notNull(),
    tokens: bigint({ mode: "number" }).notNull(),
  },
  (table) => [primaryKey({ columns: [table.day, table.threadId] })],
);

export const CAP_SCOPES = ["org", "project", "user"] as const;

export const spendingCaps = pgTable("spending_caps", {
  /** A project's id, a user's id, or "org". */
  subject: text().primaryKey(),
  scope: text().$type<(typeof CAP_SCOPES)[number]>().notNull(),
  dollars: doublePrecision().notNull(),
  /** The first day of the month in which the warning was last given. */
  warnedIn: date(),
});

export type SpendingCap = typeof spendingCaps.$inferSelect;
