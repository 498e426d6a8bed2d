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
import type { Attachment } from "../attachments/tables.ts";
import type { Address } from "../outbox/outgoing.ts";
import { projects } from "../projects/tables.ts";
import { counter, instant, randomId } from "../store/columns.ts";
import type { EntryBody, MessageMode } from "./entry.ts";

/** Something said before the agent was asked, which it reads as background, once. */
export interface EarlierMessage {
  key: string;
  authorName: string;
  text: string;
  sentAtMicros: number;
  attachments?: Attachment[];
}

export type Trust = "ordinary" | "review" | "outsider";

/** How a thread came to be, which decides whom it reports to and what it is told. */
export type ThreadKind = "task" | "captain" | "side" | "fork" | "subagent" | "crew" | "review" | "automation";

/** Where one repository's checkout starts, if not on its base branch. */
export interface Checkout {
  repository: string;
  /** Such as refs/pull/7/head. */
  ref: string;
  /** The local branch to make of it. Unset: a detached head. */
  branch?: string;
  /** The turn fails unless the checkout is clean and at this commit. */
  commit?: string;
}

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
    kind: text().$type<ThreadKind>().notNull().default("task"),
    /** The thread that this one helps, or was forked from. */
    parentId: uuid(),
    /** The threads whose runaway guards this one's spending counts toward, nearest first. */
    payers: uuid().array().notNull().default([]),
    /** The only users who may see it. Null: all to whom its project is open. */
    participants: uuid().array(),
    machineSize: text(),
    /** Set if its machine is a folder on its owner's own computer. */
    computerId: uuid(),
    checkout: jsonb().$type<Checkout>(),
    /** The next turn waits for the project's workspace image, if one is being built. */
    awaitsImage: boolean().notNull().default(false),
    /** Why a due turn may not start. Whatever sets it calls `releaseQueuedThreads` when the cause has passed. */
    queueReason: text(),
    /** The agent's last words were a question, which nobody has answered. */
    isAsking: boolean().notNull().default(false),

    /** A message is waiting for a turn. */
    isDue: boolean().notNull().default(false),
    /** The `seq` at which the unfinished turn began. */
    openTurn: integer(),
    /** The `seq` at which the last turn began, finished or not. */
    lastTurn: counter(),
    /** Where that turn's messages came from. */
    turnPlaces: jsonb().$type<Address[]>().notNull().default([]),
    /** Where else it speaks: at home if nobody asked for it, or where a wait began that it found ended. */
    turnListeners: jsonb().$type<Address[]>().notNull().default([]),
    /** The person whose message that turn read last, if it read any. */
    turnAskerId: uuid(),
    /** The last person whom it, or the parent that started it, listened to. */
    askerId: uuid().references(() => users.id),
    /** Those whose requests it was at work on when that person wrote. The agent has the rights that all of them share. */
    otherAskerIds: uuid().array(),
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
    /** When it was last written to, or began or ended a turn. */
    activeAt: instant().notNull(),
    /** Its row of `threadWords` is up to date. */
    isIndexed: boolean().notNull().default(false),
  },
  (table) => [
    index().on(table.activeAt, table.position),
    index().on(table.projectId, table.activeAt, table.position),
    index().on(table.ownerId, table.activeAt, table.position),
    index("threads_archived").on(table.activeAt, table.position).where(sql`${table.archived}`),
    index("threads_unarchived").on(table.activeAt, table.position).where(sql`not ${table.archived}`),
    index("threads_needing_person")
      .on(table.archived, table.ownerId)
      .where(sql`${table.isAsking} or ${table.isPaused} or ${table.failure} is not null`),
    index("threads_queued").on(table.projectId).where(sql`${table.queueReason} is not null`),
    index().on(table.machineId),
    // These four are for merging users. A step changes none of their columns, so it writes to none of them.
    index().on(table.askerId).where(sql`${table.askerId} is not null`),
    index().on(table.turnAskerId).where(sql`${table.turnAskerId} is not null`),
    index().using("gin", table.otherAskerIds).where(sql`${table.otherAskerIds} is not null`),
    index().using("gin", table.participants).where(sql`${table.participants} is not null`),
    index().on(table.parentId, table.position).where(sql`${table.parentId} is not null`),
    index("threads_unindexed").on(table.activeAt, table.position).where(sql`not ${table.isIndexed}`),
    index("threads_with_work").on(table.position).where(sql`${table.isDue} or ${table.openTurn} is not null`),
  ],
);

/** What a search finds a thread by. An array has no limit on its size, which a `tsvector` has. */
export const threadWords = pgTable(
  "thread_words",
  {
    threadId: uuid()
      .primaryKey()
      .references(() => threads.id),
    /** The last entry that the words are from. */
    seq: integer().notNull(),
    words: text().array().notNull(),
    /** See `shelves` in words.ts. */
    shelves: text().array().notNull(),
  },
  (table) => [
    // A search asks this index many times, and would read a list of pending changes whole each time.
    index().using("gin", table.words, table.shelves).with({ fastupdate: "off" }),
  ],
);

/** A held message waits for the thread's owner to allow it. */
export type MessageState = "unread" | "held" | "read" | "withdrawn";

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
    /** Where the wait began that this message ends. */
    listeners: jsonb().$type<Address[]>(),
    /** The background that came with a held message, which the agent reads only if that is allowed. */
    heldContext: jsonb().$type<EarlierMessage[]>(),
    /** The platform's time, in microseconds, because Slack's is that fine. */
    sentAtMicros: bigint({ mode: "number" }).notNull(),
    /** Not a person's, and still to be obeyed: a parent's brief, or an automation's prompt. */
    isInstruction: boolean().notNull().default(false),
    attachments: jsonb().$type<Attachment[]>(),
    /** The `seq` of the message that this one is a new version of. */
    replacesSeq: integer(),
    state: text().$type<MessageState>().notNull().default("unread"),
  },
  (table) => [
    uniqueIndex().on(table.threadId, table.key),
    index("messages_unread").on(table.threadId).where(sql`${table.state} = 'unread'`),
    index().on(table.position),
    index().on(table.userId).where(sql`${table.userId} is not null`),
    index("messages_held").on(table.threadId).where(sql`${table.state} = 'held'`),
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
    index("entries_landmarks")
      .on(table.threadId, table.seq)
      .where(sql`${table.type} in ('compaction', 'continued_from')`),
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
    /** Where the turn spoke that began it. */
    places: jsonb().$type<Address[]>().notNull().default([]),
  },
  (table) => [
    primaryKey({ columns: [table.threadId, table.kind, table.key] }),
    index("waits_on_a_person").on(table.threadId).where(sql`${table.kind} = 'confirmation'`),
  ],
);

export type Thread = typeof threads.$inferSelect;
export type Message = typeof messages.$inferSelect;
