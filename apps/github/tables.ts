import { boolean, index, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/store/columns.ts";
import { dueColumns } from "../../core/store/due-job.ts";

/** What people have said, as it stood when the agent was last asked, so that a later edit cannot change it. */
export const remarks = pgTable(
  "github_remarks",
  {
    key: text().primaryKey(),
    /** Encrypted, not masked: only the thread that reads it knows which secrets to hide. */
    sealedBody: text().notNull(),
    /** It came in a delivery, so a poll need not bring it. */
    isDelivered: boolean().notNull(),
    at: instant().notNull(),
  },
  (table) => [index().on(table.at)],
);

/** How far each repository, and the app's log of deliveries, has been read. */
export const polls = pgTable("github_polls", { ...dueColumns(), since: instant().notNull() }, (table) => [
  index().on(table.dueAt),
]);
