import { sql } from "drizzle-orm";
import { bigint, boolean, check, index, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { projects } from "../projects/tables.ts";
import { instant, laneColumns } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";
import type { Decision } from "./wake-event.ts";

/** What a platform sent, and what came of it. The lane is the conversation. */
export const deliveries = pgTable(
  "deliveries",
  {
    ...laneColumns(),
    key: text().notNull(),
    event: text().notNull(),
    body: text().notNull(),
    decision: text().$type<Decision>(),
    threadId: uuid(),
    /** That thread's. */
    projectId: uuid(),
  },
  (table) => [
    check("deliveries_project", sql`(${table.threadId} is null) = (${table.projectId} is null)`),
    uniqueIndex().on(table.key, table.platform),
    index().on(table.threadId, table.id).where(sql`${table.threadId} is not null`),
    index().on(table.projectId, table.id).where(sql`${table.projectId} is not null`),
    // Not the pending ones: a platform waits while those are stored.
    index().on(table.platform, table.id).where(sql`${table.state} <> 'pending'`),
    index().on(table.decision, table.id).where(sql`${table.decision} is not null`),
    index("deliveries_failed").on(table.id).where(sql`${table.state} = 'failed'`),
    index("deliveries_pending").on(table.lane, table.id).where(sql`${table.state} = 'pending'`),
    index("deliveries_parked").on(table.lane).where(sql`${table.state} = 'parked'`),
    index("deliveries_parked_until").on(table.availableAt).where(sql`${table.state} = 'parked'`),
  ],
);

/** Which thread a conversation on a platform talks to. One with no thread has been asked for its project. */
export const conversations = pgTable(
  "conversations",
  {
    key: text().primaryKey(),
    threadId: uuid().references(() => threads.id),
    /** The key of the last message that was told why no thread started. */
    answeredKey: text(),
    /** The answer to that question. */
    projectId: uuid().references(() => projects.id),
    /** Until when the request that was asked for its project is kept. */
    requestKeptUntil: instant(),
    /** Only messages that mention the agent get through. */
    isMuted: boolean().notNull().default(false),
    /** The platform's time of the message that first asked for the agent. */
    sinceMicros: bigint({ mode: "number" }).notNull(),
  },
  (table) => [index().on(table.threadId)],
);

export type Delivery = typeof deliveries.$inferSelect;
export type Conversation = typeof conversations.$inferSelect;
