import { sql } from "drizzle-orm";
import { boolean, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { buildColumns } from "../environments/build-columns.ts";
import type { MachineSize } from "../environments/sizes.ts";
import { projects } from "../projects/tables.ts";
import { instant } from "../store/columns.ts";

/** All that a snapshot is made from, but for the machine's size. */
export interface SnapshotInput {
  /** `commit` is null for an empty repository. */
  repositories: { name: string; branch: string | null; commit: string | null }[];
  setupVersion: number;
  baseImage: string;
  /** The layer of the workspace image. */
  packages: string | null;
}

export type BuildTimings = Partial<Record<"setupMs" | "scanMs" | "captureMs", number>>;

export const snapshotSettings = pgTable(
  "snapshot_settings",
  {
    projectId: uuid()
      .primaryKey()
      .references(() => projects.id),
    enabled: boolean().notNull(),
    repositories: text().array().notNull(),
    smallerSizes: boolean().notNull(),
    checkAt: instant().notNull(),
  },
  (table) => [index().on(table.checkAt).where(sql`${table.enabled}`)],
);

export const snapshotBuilds = pgTable(
  "snapshot_builds",
  {
    ...buildColumns(),
    size: text().$type<MachineSize>().notNull(),
    isTest: boolean().notNull(),
    /** Frozen when the build begins. */
    input: jsonb().$type<SnapshotInput>(),
    timings: jsonb().$type<BuildTimings>().notNull().default({}),
  },
  (table) => [index().on(table.projectId, table.position), index().on(table.availableAt), index().on(table.layer)],
);

export type SnapshotSettings = typeof snapshotSettings.$inferSelect;
export type SnapshotBuild = typeof snapshotBuilds.$inferSelect;
