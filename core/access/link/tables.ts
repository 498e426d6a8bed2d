import { foreignKey, index, pgTable, primaryKey, text, uuid } from "drizzle-orm/pg-core";
import { instant } from "../../store/columns.ts";
import { accounts, users } from "../tables.ts";

const accountColumns = () => ({ platform: text().notNull(), externalId: text().notNull() });

/** The address that a platform last vouched for, in lower case. */
export const verifiedAddresses = pgTable(
  "verified_addresses",
  { ...accountColumns(), address: text().notNull() },
  (table) => [
    primaryKey({ columns: [table.platform, table.externalId] }),
    foreignKey({
      name: "verified_addresses_account",
      columns: [table.platform, table.externalId],
      foreignColumns: [accounts.platform, accounts.externalId],
    }).onDelete("cascade"),
    index().on(table.address),
  ],
);

/** The secrets of an account's unfinished `!link`: its link, and the code of each user who has opened that. */
export const linkSecrets = pgTable(
  "link_secrets",
  {
    hash: text().primaryKey(),
    ...accountColumns(),
    accountName: text().notNull(),
    /** Null for the link itself. */
    claimantId: uuid().references(() => users.id),
    expiresAt: instant().notNull(),
  },
  (table) => [index().on(table.platform, table.externalId)],
);
