import { bigint, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { projects } from "../projects/tables.ts";
import { instant } from "../store/columns.ts";

/** The saved copy of one of a project's tool cache paths. */
export const toolCaches = pgTable(
  "tool_caches",
  {
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    /** Relative to home. */
    path: text().notNull(),
    layer: text().notNull(),
    bytes: bigint({ mode: "number" }).notNull(),
    savedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.path] }), index().on(table.layer)],
);
