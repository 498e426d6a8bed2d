// A link may be posted in public, or passed to a victim, so opening it proves nothing. It only yields a code for the
// user who opened it, and that code counts only when the account that asked sends it back.
import { hash, randomBytes, randomInt } from "node:crypto";
import { and, eq, gt, isNull, lte, or } from "drizzle-orm";
import { fromNow, MINUTE_MS } from "../../clock.ts";
import { Refusal } from "../../errors.ts";
import type { Hub } from "../../hub.ts";
import type { Change } from "../../store/change.ts";
import type { PlatformPerson } from "../people.ts";
import type { User } from "../tables.ts";
import { type AccountId, isAccount } from "./account.ts";
import { linkSecrets } from "./tables.ts";

export const LINK_MINUTES = 15;
const CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789";
const CODE_LENGTH = 10;

const hashCode = (code: string): string => hash("sha256", code.toUpperCase().replace(/[^A-Z0-9]/g, ""));

/** Gives the token of a new link, which replaces any that the account had. */
export async function createLink({ hub, tx }: Change, person: PlatformPerson): Promise<string> {
  const token = randomBytes(20).toString("hex");
  await tx.delete(linkSecrets).where(or(isAccount(linkSecrets, person), lte(linkSecrets.expiresAt, hub.clock.now())));
  await tx.insert(linkSecrets).values({
    hash: hash("sha256", token),
    platform: person.platform,
    externalId: person.externalId,
    accountName: person.name,
    expiresAt: fromNow(hub.clock, LINK_MINUTES * MINUTE_MS),
  });
  return token;
}

/** Gives `user` the code with which the link's account can join them. */
export async function openLink(
  { db, clock }: Hub,
  user: User,
  token: string,
): Promise<{ platform: string; name: string; code: string }> {
  const isLive = and(isNull(linkSecrets.claimantId), gt(linkSecrets.expiresAt, clock.now()));
  const [link] = await db
    .select()
    .from(linkSecrets)
    .where(and(eq(linkSecrets.hash, hash("sha256", token)), isLive));
  if (!link) throw new Refusal("NOT_FOUND", "This link is used, replaced or expired. Send !link for a new one.");
  const letters = Array.from({ length: CODE_LENGTH }, () => CODE_LETTERS[randomInt(CODE_LETTERS.length)]).join("");
  await db.insert(linkSecrets).values({ ...link, hash: hashCode(letters), claimantId: user.id });
  return { platform: link.platform, name: link.accountName, code: `${letters.slice(0, 5)}-${letters.slice(5)}` };
}

/** The id of the user who was given `code` for this account. Right or wrong, one try uses the link up. */
export async function redeemCode({ hub, tx }: Change, account: AccountId, code: string): Promise<string | undefined> {
  const spent = await tx.delete(linkSecrets).where(isAccount(linkSecrets, account)).returning();
  const match = spent.find((secret) => secret.hash === hashCode(code) && secret.expiresAt > hub.clock.now());
  return match?.claimantId ?? undefined;
}
