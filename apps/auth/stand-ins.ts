// A session belongs to a stand-in. A user has one for sign-in links, and each account that signs in has its own.
import { hash } from "node:crypto";
import { eq } from "drizzle-orm";
import type { AccountId } from "../../core/access/link/account.ts";
import type { User } from "../../core/access/tables.ts";
import { recordAudit } from "../../core/audit/record-audit.ts";
import type { Change } from "../../core/store/change.ts";
import type { Transaction } from "../../core/store/database.ts";
import { authUsers } from "./tables.ts";

type StandIn = typeof authUsers.$inferSelect;

/** Hashed, because it becomes part of an address, whose letter case the library does not keep. */
const standInId = ({ platform, externalId }: AccountId): string => hash("sha256", `${platform}:${externalId}`);

/** Records a sign-in, with `account` or by a link, and gives the stand-in that its session is to belong to. */
export async function admit(change: Change, user: User, account?: AccountId): Promise<StandIn> {
  const now = change.hub.clock.now();
  const toStandIn = (id: string): StandIn => ({
    id,
    hubUserId: user.id,
    name: user.name,
    email: `${id}@users.rouse.invalid`,
    emailVerified: true,
    image: null,
    createdAt: now,
    updatedAt: now,
  });
  const standIn = toStandIn(account ? standInId(account) : user.id);
  // The user's own is made either way: it outlasts their accounts, to show that they have signed in.
  await change.tx
    .insert(authUsers)
    .values([toStandIn(user.id), standIn])
    .onConflictDoNothing();
  await recordAudit(change, user, "users.signIn", { method: account?.platform ?? "link" });
  return standIn;
}

/** Ends every session that the account opened. */
export async function signOutAccount(tx: Transaction, account: AccountId): Promise<void> {
  await tx.delete(authUsers).where(eq(authUsers.id, standInId(account)));
}
