import { sql } from "drizzle-orm";
import {
  bigint,
  boolean,
  doublePrecision,
  index,
  integer,
  json,
  jsonb,
  pgTable,
  primaryKey,
  text,
  uniqueIndex,
  uuid,
} from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import type { Address } from "../outbox/outgoing.ts";
import { projects } from "../projects/tables.ts";
import { counter, instant, randomId } from "../store/columns.ts";
import type { EntryBody, MessageMode } from "./entry.ts";

export type Trust = "ordinary" | "review" | "outsider";

export const threads = pgTable(
  "threads",
  {
    id: randomId(),
    /** Rises with each new thread, for paging. */
    position: bigint({ mode: "number" }).generatedAlwaysAsIdentity().unique(),
    code: text().notNull().unique(),
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    title: text().notNull(),
    model: text(),
    trust: text().$type<Trust>().notNull().default("ordinary"),
    machineId: uuid().notNull().defaultRandom(),
    /** Where the thread began, and where turns that nobody asked for answer. */
    home: jsonb().$type<Address>(),
    archived: boolean().notNull().default(false),

    /** A message is waiting for a turn. */
    isDue: boolean().notNull().default(false),
    /** The `seq` at which the unfinished turn began. */
    openTurn: integer(),
    isStopping: boolean().notNull().default(false),
    /** Why the last turn failed. */
    failure: text(),
    fence: counter(),
    leaseUntil: instant(),
    lastSeq: counter(),

    isPaused: boolean().notNull().default(false),
    lastPersonAt: instant().notNull(),
    wakesSincePerson: counter(),
    dollarsSincePerson: doublePrecision().notNull().default(0),
    /** Counted only for models with no known price. */
    tokensSincePerson: bigint({ mode: "number" }).notNull().default(0),
    dollars: doublePrecision().notNull().default(0),
    createdAt: instant().notNull(),
  },
  (table) => [
    index().on(table.projectId, table.position),
    index().on(table.machineId),
    index("threads_with_work").on(table.position).where(sql`${table.isDue} or ${table.openTurn} is not null`),
  ],
);

/** The inbox: all that was ever said to a thread, read or not. */
export const messages = pgTable(
  "messages",
  {
    id: randomId(),
    position: bigint({ mode: "number" }).generatedAlwaysAsIdentity(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    /** The same for every copy of one message. */
    key: text().notNull(),
    mode: text().$type<MessageMode>().notNull(),
    source: text().notNull(),
    /** Set only for a person who commands the thread. Anything else is data. */
    userId: uuid().references(() => users.id),
    authorName: text(),
    text: text().notNull(),
    replyTo: jsonb().$type<Address>(),
    /** The platform's time, in microseconds, because Slack's is that fine. */
    sentAtMicros: bigint({ mode: "number" }).notNull(),
    isRead: boolean().notNull().default(false),
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.key),
    index("messages_unread").on(table.threadId).where(sql`not ${table.isRead}`),
  ],
);

/** The transcript. `json` keeps the order of keys, on which the providers' caches depend; `jsonb` would not. */
export const entries = pgTable(
  "entries",
  {
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    seq: integer().notNull(),
    type: text().$type<EntryBody["type"]>().notNull(),
    body: json().$type<EntryBody>().notNull(),
    at: instant().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.threadId, table.seq] }),
    index("entries_compactions").on(table.threadId, table.seq).where(sql`${table.type} = 'compaction'`),
  ],
);

/** What a thread is waiting on, for its status. The wake itself comes from whatever began the wait. */
export const waits = pgTable(
  "waits",
  {
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    kind: text().notNull(),
    key: text().notNull(),
    label: text().notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.kind, table.key] })],
);

export type Thread = typeof threads.$inferSelect;
export type Message = typeof messages.$inferSelect;
