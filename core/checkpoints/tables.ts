import { pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";

/** The fingerprint of a checkout that holds nothing but its base branch, and so needs no object. */
export const UNTOUCHED = "untouched";

/** The last saved state of one checkout on one machine. A row with no fingerprint may lack the latest work. */
export const checkpoints = pgTable(
  "checkpoints",
  {
    machineId: uuid().notNull(),
    repository: text().notNull(),
    objectKey: text(),
    /** The key that the object is encrypted with: an edit may hold a secret. */
    sealedKey: text(),
    fingerprint: text(),
    savedAt: instant(),
  },
  (table) => [primaryKey({ columns: [table.machineId, table.repository] })],
);

export type Checkpoint = typeof checkpoints.$inferSelect;
