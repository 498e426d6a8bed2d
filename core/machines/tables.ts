import { sql } from "drizzle-orm";
import { boolean, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { MountedImage } from "../images/mounted-image.ts";
import { instant } from "../store/columns.ts";
import type { StoredDirectory } from "./driver.ts";

/** Written before a machine is made, so that one which a crash left half made is still found. */
export const machines = pgTable(
  "machines",
  {
    id: uuid().primaryKey(),
    isAwake: boolean().notNull(),
    usedAt: instant().notNull(),
    /** A build's machine, which is of no use once its worker has gone. */
    isScratch: boolean().notNull().default(false),
    /** The layers that its disk rests on. */
    snapshot: text(),
    caches: jsonb().$type<StoredDirectory[]>().notNull().default([]),
    /** By path, the copy that it last restored or saved. */
    cacheVersions: jsonb().$type<Record<string, string>>().notNull().default({}),
    image: jsonb().$type<MountedImage>(),
    /** The turn that last started it. */
    turn: text(),
  },
  (table) => [
    index("machines_awake").on(table.usedAt).where(sql`${table.isAwake}`),
    index("machines_asleep").on(table.usedAt).where(sql`not ${table.isAwake}`),
    index("machines_scratch").on(table.id).where(sql`${table.isScratch}`),
    index().on(table.snapshot),
    index("machines_image_layer").on(sql`(${table.image}->>'layer')`),
    // Every search would read the whole list of updates that were put off.
    index().using("gin", table.caches.op("jsonb_path_ops")).with({ fastupdate: false }),
  ],
);

/** Written before a layer is made, for the same reason. */
export const layers = pgTable("layers", {
  id: text().primaryKey(),
  checkAt: instant().notNull(),
  wasUnused: boolean().notNull().default(false),
});

export type Machine = typeof machines.$inferSelect;
