import { and, eq, getTableColumns, sql } from "drizzle-orm";
import type { Change } from "../store/change.ts";
import { only, type Queryable } from "../store/database.ts";
import { accounts, type User, users } from "./tables.ts";

/** Only a member commands the hub without an admin's leave. */
export type Standing = "member" | "guest" | "outsider" | "bot";

/** Someone as a platform describes them. */
export interface PlatformPerson {
  platform: string;
  externalId: string;
  name: string;
  email?: string;
  standing: Standing;
}

async function findAccount(db: Queryable, platform: string, externalId: string) {
  const [found] = await db
    .select({ user: getTableColumns(users), allowed: accounts.allowed })
    .from(accounts)
    .innerJoin(users, eq(users.id, accounts.userId))
    .where(and(eq(accounts.platform, platform), eq(accounts.externalId, externalId)));
  return found;
}

/** The user behind a platform account, made on first contact. */
export async function ensureUser({ hub, tx }: Change, person: Omit<PlatformPerson, "standing">): Promise<User> {
  const { platform, externalId, name, email } = person;
  await tx.execute(sql`select pg_advisory_xact_lock(hashtextextended(${`${platform}:${externalId}`}, 0))`);
  const known = await findAccount(tx, platform, externalId);
  if (known) return known.user;
  const user = only(await tx.insert(users).values({ name, email, createdAt: hub.clock.now() }).returning());
  await tx.insert(accounts).values({ platform, externalId, userId: user.id });
  return user;
}

/** The user for whom this person acts, if they may command the hub. */
export async function findCommander(change: Change, person: PlatformPerson): Promise<User | undefined> {
  const known = await findAccount(change.tx, person.platform, person.externalId);
  if (person.standing !== "member") return known?.allowed ? known.user : undefined;
  return known?.user ?? ensureUser(change, person);
}
