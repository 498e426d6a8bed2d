import { boolean, index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { counter, instant } from "../store/columns.ts";
import { threads } from "../threads/tables.ts";

export const timers = pgTable(
  "timers",
  {
    /** The tool call that set it. */
    id: text().primaryKey(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    note: text().notNull(),
    dueAt: instant().notNull(),
  },
  (table) => [index().on(table.dueAt), index().on(table.threadId)],
);

export const backgroundCommands = pgTable(
  "background_commands",
  {
    /** The tool call that started it, which is also its id on the machine. */
    id: text().primaryKey(),
    threadId: uuid()
      .notNull()
      .references(() => threads.id),
    command: text().notNull(),
    wakes: boolean().notNull(),
    /** When it is ended, if it is still running. */
    deadline: instant().notNull(),
    isStopped: boolean().notNull().default(false),
    /** Until when a worker has promised to watch it. */
    followedUntil: instant().notNull(),
    followers: counter(),
  },
  (table) => [index().on(table.followedUntil), index().on(table.threadId)],
);
