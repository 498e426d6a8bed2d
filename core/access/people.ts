import { and, eq, getTableColumns } from "drizzle-orm";
import type { Change } from "../store/change.ts";
import { only, type Queryable } from "../store/database.ts";
import { lockName } from "../store/lock-name.ts";
import { type AccountId, isAccount, lockAccount } from "./link/account.ts";
import { findUserByAddress, foldAddress, recordAddress } from "./link/by-address.ts";
import { verifiedAddresses } from "./link/tables.ts";
import { accounts, type User, users } from "./tables.ts";

/** Only a member commands the hub without an admin's leave. */
export type Standing = "member" | "guest" | "outsider" | "bot";

/** Someone as a platform describes them. */
export interface PlatformPerson extends AccountId {
  name: string;
  email?: string;
  /** The platform has checked that `email` is theirs. Only such an address links accounts. */
  isEmailVerified?: boolean;
  /** They hide `email` on the platform, so it links accounts and is neither shown nor put in commits. */
  isEmailPrivate?: boolean;
  standing: Standing;
}

type Described = Omit<PlatformPerson, "standing">;

const addressOf = ({ email, isEmailVerified }: Described): string | null =>
  email && isEmailVerified ? foldAddress(email) : null;

export async function findAccount(db: Queryable, account: AccountId) {
  const [found] = await db
    .select({ user: getTableColumns(users), allowed: accounts.allowed, address: verifiedAddresses.address })
    .from(accounts)
    .innerJoin(users, eq(users.id, accounts.userId))
    .leftJoin(verifiedAddresses, isAccount(verifiedAddresses, account))
    .where(isAccount(accounts, account));
  return found;
}

/** The user behind a platform account. On first contact that is the user with its verified address, or a new one. */
export async function ensureUser({ hub, tx }: Change, person: Described): Promise<User> {
  const { platform, externalId, name } = person;
  const email = person.isEmailPrivate ? null : person.email;
  await lockAccount(tx, person);
  const known = await findAccount(tx, person);
  if (known) return known.user;

  const address = addressOf(person);
  if (address) await lockName(tx, `address:${address}`);
  const user =
    (address && (await findUserByAddress(tx, platform, address))) ||
    only(await tx.insert(users).values({ name, email, createdAt: hub.clock.now() }).returning());
  await tx.insert(accounts).values({ platform, externalId, userId: user.id });
  if (address) await recordAddress(tx, person, address);
  return user;
}

/** The user for whom this person acts, if they may command the hub. */
export async function findCommander(change: Change, person: PlatformPerson): Promise<User | undefined> {
  const known = await findAccount(change.tx, person);
  if (known?.user.suspended) return undefined;
  if (person.standing !== "member") return known?.allowed ? known.user : undefined;
  if (!known) return ensureUser(change, person).then((user) => (user.suspended ? undefined : user));
  // A guest's removal no longer counts once they are a member.
  if (known.allowed === false)
    await change.tx.update(accounts).set({ allowed: null }).where(isAccount(accounts, person));
  // An account never moves because its address changed, but its old address must stop drawing others to it.
  if (person.email && known.address !== addressOf(person)) await recordAddress(change.tx, person, addressOf(person));
  return known.user;
}

export async function listExternalIds(db: Queryable, userId: string, platform: string): Promise<string[]> {
  const linked = await db
    .select()
    .from(accounts)
    .where(and(eq(accounts.userId, userId), eq(accounts.platform, platform)));
  return linked.map(({ externalId }) => externalId);
}

/** The id by which to ping a user on a platform, if they have an account there. */
export async function findExternalId(db: Queryable, userId: string, platform: string): Promise<string | undefined> {
  return (await listExternalIds(db, userId, platform))[0];
}
