import { bigint, text, uuid } from "drizzle-orm/pg-core";
import { projects } from "../projects/tables.ts";
import { counter, instant, randomId } from "../store/columns.ts";

export const BUILD_STATUSES = ["queued", "building", "ready", "failed"] as const;
export type BuildStatus = (typeof BUILD_STATUSES)[number];

/** The columns of a table whose rows `buildJob` works off. */
export const buildColumns = () => ({
  id: randomId(),
  position: bigint({ mode: "number" }).generatedAlwaysAsIdentity(),
  projectId: uuid()
    .notNull()
    .references(() => projects.id),
  status: text().$type<BuildStatus>().notNull().default("queued"),
  /** Rises with each claim, and voids the one before. */
  fence: counter(),
  /** When a worker may next claim it; null once it has ended. */
  availableAt: instant(),
  log: text().notNull().default(""),
  error: text(),
  /** Set for as long as new machines get what it built. */
  layer: text(),
  createdAt: instant().notNull(),
  finishedAt: instant(),
});
