import { bigint, integer, text, timestamp, uuid } from "drizzle-orm/pg-core";

export const randomId = () => uuid().primaryKey().defaultRandom();
export const instant = () => timestamp({ withTimezone: true });
export const counter = () => integer().notNull().default(0);

export type LaneState = "pending" | "parked" | "done" | "failed";

/** The columns of a table whose rows are worked off in order within each lane; see `lanes.ts`. */
export const laneColumns = () => ({
  id: bigint({ mode: "number" }).primaryKey().generatedAlwaysAsIdentity(),
  platform: text().notNull(),
  lane: text().notNull(),
  state: text().$type<LaneState>().notNull().default("pending"),
  attempts: counter(),
  /** When a pending row may next be claimed; when a parked one expires. */
  availableAt: instant().notNull(),
  reason: text(),
  createdAt: instant().notNull(),
});
