import { boolean, index, pgTable, text, unique, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import { projects } from "../projects/tables.ts";
import { instant, randomId } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";

/** From broad to narrow. */
export const SCOPES = ["shared", "personal", "thread"] as const;
export type Scope = (typeof SCOPES)[number];

export const variables = pgTable(
  "variables",
  {
    id: randomId(),
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    scope: text().$type<Scope>().notNull(),
    userId: uuid().references(() => users.id),
    threadId: uuid().references(() => threads.id),
    name: text().notNull(),
    /** Null while it is still empty. */
    sealedValue: text(),
    isSensitive: boolean().notNull(),
    isSetupOnly: boolean().notNull(),
    updatedAt: instant().notNull(),
  },
  (table) => [
    unique().on(table.projectId, table.threadId, table.userId, table.name).nullsNotDistinct(),
    index().on(table.userId),
  ],
);

export type Variable = typeof variables.$inferSelect;
