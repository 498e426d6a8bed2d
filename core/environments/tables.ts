import { index, integer, json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import { projects } from "../projects/tables.ts";
import { instant } from "../store/columns.ts";
import type { Setup } from "./setup.ts";

/** Every setup that a project has had. The highest version is in force. */
export const setupVersions = pgTable(
  "setup_versions",
  {
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    version: integer().notNull(),
    setup: json().$type<Setup>().notNull(),
    authorId: uuid()
      .notNull()
      .references(() => users.id),
    /** The code of the thread whose agent wrote it. */
    threadCode: text(),
    createdAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.version] }), index().on(table.authorId)],
);
