import { index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../store/columns.ts";

/** A place where machines' disks lie. All the workers that can reach those disks are one host. */
export const hosts = pgTable("hosts", {
  id: text().primaryKey(),
  name: text().notNull(),
  seenAt: instant().notNull(),
  /** Since when it has reported without a gap. */
  steadySince: instant().notNull(),
});

/** Which host has a machine's disk, or is about to make it. */
export const placements = pgTable(
  "placements",
  { machineId: uuid().primaryKey(), hostId: text().notNull() },
  (table) => [index().on(table.hostId)],
);
