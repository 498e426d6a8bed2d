import { sql } from "drizzle-orm";
import { index, integer, jsonb, pgTable, text } from "drizzle-orm/pg-core";
import { buildColumns } from "../environments/build-columns.ts";
import type { Service } from "../services/known-services.ts";
import { counter } from "../store/columns.ts";

/** One exact build of a package. */
export interface ResolvedPackage {
  name: string;
  version: string;
  build: string;
  license: string;
  url: string;
  sha256: string;
}

export interface ConfiguredService extends Service {
  /** As it was asked for. */
  package?: string;
}

/** Each row is one configuration of a project's image. The newest that is ready is the current one. */
export const imageBuilds = pgTable(
  "image_builds",
  {
    ...buildColumns(),
    /** As they were asked for. */
    packages: text().array().notNull(),
    services: jsonb().$type<ConfiguredService[]>().notNull(),
    /** What those came to in the channel, such as nodejs=24. */
    specs: text().array().notNull(),
    /** With all dependencies, in the order of installation. */
    resolved: jsonb().$type<ResolvedPackage[]>().notNull(),
    /** The name and version of each package that was asked for. */
    summary: text().array().notNull(),
    /** The same for builds that would make the same layer. */
    key: text().notNull(),
    /** What the packages' activation scripts set. */
    variables: jsonb().$type<Record<string, string>>().notNull().default({}),
    /** Why the hub began it, if no person did. */
    reason: text(),
    fault: text().$type<"hub" | "rejected">(),
    failures: counter(),
    builderVersion: integer(),
  },
  (table) => [
    index().on(table.projectId, table.position),
    index().on(table.availableAt),
    index().on(table.key),
    index().on(table.layer),
    index("image_builds_failed").on(table.projectId).where(sql`${table.status} = 'failed'`),
  ],
);

export type ImageBuild = typeof imageBuilds.$inferSelect;
