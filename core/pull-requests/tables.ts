import { sql } from "drizzle-orm";
import { bigint, index, integer, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import type { Address } from "../outbox/outgoing.ts";
import { instant } from "../store/columns.ts";
import { dueColumns } from "../store/due-job.ts";
import { threads } from "../threads/tables.ts";
import type { Finding } from "./findings.ts";

const pullColumns = () => ({ pullKey: text().notNull(), repository: text().notNull(), number: integer().notNull() });

/** A person's leave to merge one commit into one base. Only their own act writes one, under that act's key. */
export const mergeGrants = pgTable(
  "merge_grants",
  {
    ...dueColumns(),
    ...pullColumns(),
    /** These two are unset until the code host has been asked, for a pull request that no thread owns. */
    headSha: text(),
    base: text(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    threadId: uuid().references(() => threads.id),
    replyTo: jsonb().$type<Address>(),
    /** One that is `standing` was in order, but the code host would not merge yet. */
    state: text().$type<"new" | "standing" | "refused" | "used">().notNull().default("new"),
    grantedAt: instant().notNull(),
  },
  (table) => [index().on(table.pullKey), index().on(table.dueAt), index().on(table.userId)],
);

export const REVIEW_MODES = ["off", "once", "every_push"] as const;

export const reviewSettings = pgTable("review_settings", {
  /** In lower case. */
  repository: text().primaryKey(),
  mode: text().$type<(typeof REVIEW_MODES)[number]>().notNull(),
});

export const REVIEW_STATES = ["running", "submitted", "posted", "failed", "superseded"] as const;

/** The hub's own review of one commit, under the key of whatever asked for it. */
export const reviews = pgTable(
  "reviews",
  {
    ...dueColumns(),
    ...pullColumns(),
    headSha: text().notNull(),
    /** The commit of the review before, whose ground this one does not cover again. */
    sinceSha: text(),
    threadId: uuid()
      .notNull()
      .unique()
      .references(() => threads.id),
    state: text().$type<(typeof REVIEW_STATES)[number]>().notNull().default("running"),
    /** What the reviewer made of the change, or why the review failed. */
    summary: text(),
    findings: jsonb().$type<Finding[]>().notNull().default([]),
    createdAt: instant().notNull(),
    endedAt: instant(),
  },
  (table) => [
    index().on(table.pullKey),
    index().on(table.dueAt),
    index("reviews_unended").on(table.threadId).where(sql`${table.endedAt} is null`),
  ],
);

export type MergeGrant = typeof mergeGrants.$inferSelect;
export type Review = typeof reviews.$inferSelect;

/** Projects, checkouts and environments keep the name that a repository had, and this leads from it to GitHub's. */
export const renames = pgTable("github_renames", {
  /** In lower case. */
  formerName: text().primaryKey(),
  name: text().notNull(),
  repositoryId: bigint({ mode: "number" }),
});
