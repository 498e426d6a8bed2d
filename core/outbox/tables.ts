import { sql } from "drizzle-orm";
import { index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { laneColumns } from "../store/columns.ts";
import type { Outgoing } from "./outgoing.ts";

export const outbox = pgTable(
  "outbox",
  {
    ...laneColumns(),
    marker: uuid().notNull().defaultRandom(),
    destination: text().notNull(),
    threadId: uuid(),
    item: jsonb().$type<Outgoing>().notNull(),
  },
  (table) => [index("outbox_pending").on(table.lane, table.id).where(sql`${table.state} = 'pending'`)],
);
