import { sql } from "drizzle-orm";
import { bigint, boolean, index, integer, pgTable, text, uniqueIndex, uuid } from "drizzle-orm/pg-core";
import { users } from "../access/tables.ts";
import { projects } from "../projects/tables.ts";
import { counter, instant, randomId } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";

export type WatchKind = "github" | "slack" | "webhook" | "schedule";

/** A thread's watch, or an automation: a watch that belongs to a project and has a prompt. */
export const watches = pgTable(
  "watches",
  {
    id: randomId(),
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    ownerId: uuid()
      .notNull()
      .references(() => users.id),
    /** The thread to wake. An automation has one only if it keeps a standing thread. */
    threadId: uuid().references(() => threads.id),
    kind: text().$type<WatchKind>().notNull(),
    /** `owner/repo` or `owner/repo#n` in lower case, a channel's id, the hash of a webhook's token, or a cron line. */
    target: text().notNull(),
    /** For GitHub, the events wanted, as `issues` or `issues.opened`. Null: all. */
    events: text().array(),
    note: text().notNull(),
    /** When it next needs a worker: a burst has settled, its schedule has come, or it expires. */
    dueAt: instant(),
    expiresAt: instant(),

    /** Set for an automation. */
    prompt: text(),
    isStanding: boolean().notNull().default(false),
    isEnabled: boolean().notNull().default(true),
    timeZone: text().notNull().default("UTC"),
    dailyCap: integer(),
    /** The day, in its time zone, that `runsToday` counts. */
    day: text(),
    runsToday: counter(),
    createdAt: instant().notNull(),
  },
  (table) => [
    index().on(table.kind, table.target),
    index().on(table.threadId),
    index().on(table.projectId),
    index().on(table.ownerId),
    index("watches_due").on(table.dueAt).where(sql`${table.dueAt} is not null`),
  ],
);

/** What a watch has seen. A row outlives its text, so that a replayed delivery is not seen twice. */
export const sightings = pgTable(
  "sightings",
  {
    id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
    watchId: uuid()
      .notNull()
      .references(() => watches.id, { onDelete: "cascade" }),
    key: text().notNull(),
    /** Null once it has been reported. */
    text: text(),
    at: instant().notNull(),
  },
  (table) => [
    uniqueIndex().on(table.watchId, table.key),
    index().on(table.watchId, table.at),
    index("sightings_unreported").on(table.watchId, table.id).where(sql`${table.text} is not null`),
  ],
);

export type Watch = typeof watches.$inferSelect;
