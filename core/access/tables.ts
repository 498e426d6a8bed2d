import { boolean, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant, randomId } from "../store/columns.ts";

export const users = pgTable("users", {
  id: randomId(),
  name: text().notNull(),
  email: text(),
  role: text().$type<"admin" | "member">().notNull().default("member"),
  /** A suspended user keeps their threads, and can do nothing. */
  suspended: boolean().notNull().default(false),
  createdAt: instant().notNull(),
});

/** A user's identity on a platform. */
export const accounts = pgTable(
  "accounts",
  {
    platform: text().notNull(),
    externalId: text().notNull(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    /** An admin lets this guest, outsider or bot command the hub. False: no longer. Null: never had to. */
    allowed: boolean(),
  },
  (table) => [primaryKey({ columns: [table.platform, table.externalId] }), index().on(table.userId)],
);

export const apiTokens = pgTable(
  "api_tokens",
  {
    id: randomId(),
    userId: uuid()
      .notNull()
      .references(() => users.id),
    name: text().notNull(),
    hash: text().notNull().unique(),
    createdAt: instant().notNull(),
  },
  (table) => [index().on(table.userId)],
);

/** A link that signs its user in once. */
export const signInLinks = pgTable("sign_in_links", {
  hash: text().primaryKey(),
  userId: uuid()
    .notNull()
    .references(() => users.id),
  expiresAt: instant().notNull(),
});

export type User = typeof users.$inferSelect;
