import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, json, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import type { PullRequestCard } from "../outbox/outgoing.ts";
import type { Check } from "../pull-requests/checks.ts";
import { counter, instant } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";
import type { SeenPull } from "./code-host.ts";

/** A branch that a thread may push: one that it created, or that a writer pointed it at. */
export const branches = pgTable(
  "branches",
  {
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    repository: text().notNull(),
    name: text().notNull(),
    isCreator: boolean().notNull(),
    /** The commits that this thread brought, which are the only ones it may overwrite. */
    commits: text().array().notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.repository, table.name] })],
);

/** The first push of a branch, from just before it is sent until it is known whether it arrived. */
export const firstPushes = pgTable(
  "first_pushes",
  {
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    repository: text().notNull(),
    name: text().notNull(),
    head: text().notNull(),
    commits: text().array().notNull(),
  },
  (table) => [primaryKey({ columns: [table.threadId, table.repository, table.name, table.head] })],
);

/** A pull request that a thread owns: as it was last seen, and what the thread has been told of it. */
export const pullRequests = pgTable(
  "pull_requests",
  {
    /** See `pullKey`. */
    key: text().primaryKey(),
    repository: text().notNull(),
    number: integer().notNull(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    url: text().notNull(),
    title: text().notNull(),
    head: text().notNull(),
    base: text().notNull(),
    state: text().$type<SeenPull["state"]>().notNull(),
    isDraft: boolean().notNull(),
    isFork: boolean().notNull(),
    headSha: text().notNull(),
    previousSha: text(),
    /** The head has been this commit, and the base this branch, since this time or before. */
    headSince: instant().notNull(),
    hasConflict: boolean().notNull().default(false),
    /** The latest verdict of each person who may give one, by login. */
    reviewers: jsonb().$type<Record<string, "approved" | "changes_requested">>().notNull().default({}),
    checks: jsonb().$type<Check[]>().notNull().default([]),
    checksChangedAt: instant().notNull(),
    /** Results are still to come. */
    isChecking: boolean().notNull(),

    /** It was taken up as it stood, so what the first look finds is background and no news. */
    isInherited: boolean().notNull().default(false),
    /** The failures at this head that the thread has been told of. */
    toldFailures: jsonb().$type<Pick<Check, "id" | "slot" | "name">[]>().notNull().default([]),
    /** The slots of failed jobs that the agent wants to run again, and cannot until their workflow has ended. */
    awaitedReruns: text().array().notNull().default([]),
    isGreenTold: boolean().notNull().default(false),
    isConflictTold: boolean().notNull().default(false),
    redRounds: counter(),
    lastRedAt: instant(),
    card: json().$type<PullRequestCard>(),

    /** When to ask the code host for everything, and when only whether it still merges. */
    lookAt: instant(),
    recheckAt: instant(),
    /** Set while a worker looks, and after a look has failed. */
    heldUntil: instant(),
    looks: counter(),
    /** Looks in a row that failed, or that found the code host still working out whether it merges. */
    unclearLooks: counter(),
    baseRecheckedAt: instant(),
    /** The deliveries that the next look answers. */
    causes: bigint({ mode: "number" }).array().notNull().default([]),
    /** Why it cannot be looked at. */
    fault: text(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index().on(table.threadId),
    index().on(table.headSha),
    index("pull_requests_open").on(sql`lower(${table.repository})`).where(sql`${table.state} = 'open'`),
    index("pull_requests_due").on(sql`coalesce(${table.heldUntil}, least(${table.lookAt}, ${table.recheckAt}))`),
  ],
);

export type OwnedPull = typeof pullRequests.$inferSelect;
