import { boolean, index, pgTable, text } from "drizzle-orm/pg-core";
import { instant } from "../../core/store/columns.ts";

/** The app's current tokens, which all workers share. */
export const linearGrants = pgTable("linear_grants", {
  clientId: text().primaryKey(),
  sealedAccessToken: text().notNull(),
  /** Null for a token from client credentials. */
  sealedRefreshToken: text(),
  renewAt: instant().notNull(),
});

/** A thread of comments in which the agent has been addressed. */
export const linearConversations = pgTable("linear_conversations", {
  /** Its address. */
  id: text().primaryKey(),
  /** Where the hub speaks. Null: in reply comments. */
  sessionId: text(),
  /** The issue was delegated, and has yet to be moved to started. */
  awaitsStart: boolean().notNull().default(false),
  hasCommented: boolean().notNull().default(false),
  /** The last activity that the outbox sent leaves the session looking busy. */
  isWorking: boolean().notNull().default(false),
  /** What the issue and the session already link to. */
  linkedUrls: text().array().notNull().default([]),
  /** The last message that was dealt with while there was no thread, whose inbox would have known its second copy. */
  handledKey: text(),
});

export const linearSessions = pgTable(
  "linear_sessions",
  {
    id: text().primaryKey(),
    /** The session's own thread of comments, which need not be the one in which it was asked for. */
    rootCommentId: text(),
    conversationId: text()
      .notNull()
      .references(() => linearConversations.id),
  },
  (table) => [index().on(table.rootCommentId)],
);

/** Linear sends a team's guidance only with a new session, so it is kept for the threads that start without one. */
export const linearGuidance = pgTable("linear_guidance", {
  teamId: text().primaryKey(),
  sealedText: text().notNull(),
});

export type LinearConversation = typeof linearConversations.$inferSelect;

/** An installation that an admin has begun, and that Linear has yet to call back about. */
export const linearInstalls = pgTable("linear_installs", {
  state: text().primaryKey(),
  redirectUri: text().notNull(),
  expiresAt: instant().notNull(),
});
