import { json, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { projects } from "../projects/tables.ts";

export interface McpToolDescription {
  name: string;
  description: string;
  parameters: object;
}

export const mcpServers = pgTable(
  "mcp_servers",
  {
    projectId: uuid()
      .notNull()
      .references(() => projects.id),
    name: text().notNull(),
    /** Run inside the thread's machine. Null for a server at a URL. */
    command: text(),
    /** Encrypted JSON: see `openSettings`. */
    sealedSettings: text().notNull(),
    /** As the server last listed them, so that the model need not wait for it. */
    tools: json().$type<McpToolDescription[]>(),
  },
  (table) => [primaryKey({ columns: [table.projectId, table.name] })],
);

export type McpServer = typeof mcpServers.$inferSelect;
