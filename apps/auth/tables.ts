// The tables of the authentication library, with the columns that it asks for.
import { boolean, index, pgTable, text, uuid } from "drizzle-orm/pg-core";
import { users } from "../../core/access/tables.ts";
import { instant } from "../../core/store/columns.ts";

const record = () => ({ id: text().primaryKey(), createdAt: instant().notNull(), updatedAt: instant().notNull() });

/** The library wants a unique address for everyone, which the hub's users need not have. So it is given stand-ins. */
export const authUsers = pgTable("auth_users", {
  ...record(),
  hubUserId: uuid()
    .notNull()
    .references(() => users.id),
  name: text().notNull(),
  email: text().notNull().unique(),
  emailVerified: boolean().notNull(),
  image: text(),
});

const owner = () =>
  text()
    .notNull()
    .references(() => authUsers.id, { onDelete: "cascade" });

export const authSessions = pgTable(
  "auth_sessions",
  {
    ...record(),
    userId: owner(),
    token: text().notNull().unique(),
    expiresAt: instant().notNull(),
    ipAddress: text(),
    userAgent: text(),
  },
  (table) => [index().on(table.userId), index().on(table.expiresAt)],
);

export const authAccounts = pgTable(
  "auth_accounts",
  {
    ...record(),
    userId: owner(),
    providerId: text().notNull(),
    accountId: text().notNull(),
    accessToken: text(),
    refreshToken: text(),
    idToken: text(),
    accessTokenExpiresAt: instant(),
    refreshTokenExpiresAt: instant(),
    scope: text(),
    password: text(),
  },
  (table) => [index().on(table.providerId, table.accountId)],
);

export const authVerifications = pgTable(
  "auth_verifications",
  { ...record(), identifier: text().notNull(), value: text().notNull(), expiresAt: instant().notNull() },
  (table) => [index().on(table.identifier)],
);

/** One row: the encrypted key that signs cookies, which must be the same in every process. */
export const authKeys = pgTable("auth_keys", { name: text().primaryKey(), sealed: text().notNull() });
