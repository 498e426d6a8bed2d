import { boolean, index, jsonb, pgTable, text, uuid } from "drizzle-orm/pg-core";
import type { Progress, PullRequestCard } from "../../core/outbox/outgoing.ts";
import { counter, instant } from "../../core/store/columns.ts";
import type { AgentStatus } from "./agent-status.ts";

/** A status message or a pull request's card: what it should show, and what Slack has of that. */
export const slackLiveMessages = pgTable(
  "slack_live_messages",
  {
    key: text().primaryKey(),
    conversation: text().notNull(),
    threadId: uuid(),
    item: jsonb().$type<Progress | PullRequestCard>().notNull(),
    /** Null until it is known to have been posted. */
    ts: text(),
    /** When a post was tried whose outcome is not known. */
    postingSince: instant(),
    /** A hash of what Slack shows. */
    shown: text(),
    agentStatus: text().$type<AgentStatus>(),
    agentStatusAt: instant(),
    createdAt: instant().notNull().defaultNow(),
  },
  (table) => [index().on(table.conversation), index().on(table.createdAt)],
);

/** How far an outbox item got, where that is known for sure. */
export const slackAttempts = pgTable("slack_attempts", {
  marker: uuid().primaryKey(),
  sentParts: counter(),
  fileId: text(),
  createdAt: instant().notNull().defaultNow(),
});

/** One row: until when some process of the hub is known to have heard Slack. */
export const slackPresence = pgTable("slack_presence", {
  isOnlyRow: boolean().primaryKey().default(true),
  heardUntil: instant().notNull(),
});

export type LiveMessage = typeof slackLiveMessages.$inferSelect;
