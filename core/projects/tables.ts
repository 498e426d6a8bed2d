import { boolean, index, jsonb, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { counter, instant, randomId } from "../store/columns.ts";
import { USUAL_CACHE_PATHS } from "../tool-caches/paths.ts";

export interface Repository {
  /** owner/repo */
  name: string;
  /** A git remote that is not on the code host, without its credentials. */
  url?: string;
  /** The encrypted `user:password` that the URL came with. */
  sealedCredentials?: string;
  /** Unset: whichever branch the repository calls its default. */
  baseBranch?: string;
}

export const projects = pgTable("projects", {
  id: randomId(),
  key: text().notNull().unique(),
  name: text().notNull(),
  repositories: jsonb().$type<Repository[]>().notNull(),
  /** Null: open to all users. */
  members: uuid().array(),
  isDefault: boolean().notNull().default(false),
  /** Relative to home. */
  toolCachePaths: text()
    .array()
    .notNull()
    .$defaultFn(() => USUAL_CACHE_PATHS),
  createdAt: instant().notNull(),
});

/** The latest number in a code of each project's threads. No transaction may lock these rows. */
export const threadNumbers = pgTable("thread_numbers", {
  projectId: uuid()
    .primaryKey()
    .references(() => projects.id),
  latest: counter(),
});

/** A place on a platform, such as a Slack channel, whose work goes to one project. */
export const projectRoutes = pgTable(
  "project_routes",
  {
    platform: text().notNull(),
    place: text().notNull(),
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
  },
  (table) => [primaryKey({ columns: [table.platform, table.place] }), index().on(table.projectId)],
);

export type Project = typeof projects.$inferSelect;
