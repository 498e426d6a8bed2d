import { pgTable, primaryKey, text } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";

export const ORG_DRIVE = "org";

/** The organization's and each user's own AGENTS.md and skills. */
export const driveFiles = pgTable(
  "drive_files",
  {
    /** ORG_DRIVE, or a user's id. */
    drive: text().notNull(),
    path: text().notNull(),
    content: text().notNull(),
    savedAt: instant().notNull(),
  },
  (table) => [primaryKey({ columns: [table.drive, table.path] })],
);
