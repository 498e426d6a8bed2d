import { sql } from "drizzle-orm";
import { index, integer, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { instant, randomId } from "../store/columns.ts";

/** The content is in the object store. */
export const attachments = pgTable(
  "attachments",
  {
    id: randomId(),
    name: text().notNull(),
    /** Judged by the bytes, never by the name. */
    mimeType: text().notNull(),
    bytes: integer().notNull(),
    uploaderId: uuid(),
    /** Set once it is part of a thread, whose readers may then fetch it. */
    threadId: uuid(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index().on(table.uploaderId),
    index("attachments_unsent").on(table.createdAt).where(sql`${table.threadId} is null`),
  ],
);

export type Attachment = Pick<typeof attachments.$inferSelect, "id" | "name" | "mimeType" | "bytes">;
