import { boolean, index, integer, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";

/** A branch that a thread may push: one that it created, or that a writer pointed it at. */
export const branches = pgTable(
  "branches",
  {
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    repository: text().notNull(),
    name: text().notNull(),
    isCreator: boolean().notNull(),
    /** The commits that this thread brought, which are the only ones it may overwrite. */
    commits: text().array().notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.repository, table.name] })],
);

export const pullRequests = pgTable(
  "pull_requests",
  {
    repository: text().notNull(),
    number: integer().notNull(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    url: text().notNull(),
    head: text().notNull(),
    base: text().notNull(),
    createdAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.repository, table.number] }), index().on(table.threadId)],
);
