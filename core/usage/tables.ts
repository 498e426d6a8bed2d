import { bigint, date, doublePrecision, index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";

/** Totals by day (UTC), project and person. One total is spread over as many rows as have been written at once. */
export const usage = pgTable(
  "usage",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    day: date().notNull(),
    projectId: uuid().notNull(),
    /** The thread's owner. */
    userId: uuid()
      .notNull()
      .references(() => users.id),
    dollars: doublePrecision().notNull(),
    tokens: bigint({ mode: "number" }).notNull(),
  },
  (table) => [
    index().on(table.day, table.projectId, table.userId),
    index().on(table.projectId, table.day),
    index().on(table.userId, table.day),
  ],
);

/** What caps are compared with: totals by month, spread over rows in the same way. */
export const spending = pgTable(
  "spending",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    /** As a cap's. */
    subject: text().notNull(),
    /** Its first day. */
    month: date().notNull(),
    dollars: doublePrecision().notNull(),
  },
  (table) => [index().on(table.subject, table.month)],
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
