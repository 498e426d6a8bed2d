import { eq, gt, inArray } from "drizzle-orm";
import { z } from "zod";
import { allowAccount, removeAccount } from "../../../core/access/allow-account.ts";
import { ensureUser } from "../../../core/access/people.ts";
import { requireUser } from "../../../core/access/require-user.ts";
import { createSignInLink } from "../../../core/access/sign-in-links.ts";
import { accounts, users } from "../../../core/access/tables.ts";
import { FIRST_ADMIN_ID } from "../../../core/access/tokens.ts";
import { DAY_MS } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { inChange } from "../../../core/store/change.ts";
import { only } from "../../../core/store/database.ts";
import { signOutAccount } from "../../auth/stand-ins.ts";
import { operation } from "../operation.ts";
import { baseOf, requireUnchanged } from "./edit-base.ts";
import { requireTokenHolder } from "./tokens.ts";

const name = z.string().trim().min(1).max(100);
const role = z.enum(["admin", "member"]);
const user = z.object({ id: z.string(), name: z.string(), email: z.string().nullable(), role, suspended: z.boolean() });
const account = z.object({
  platform: z.string(),
  externalId: z.string(),
  allowed: z.boolean().nullable().describe("False once an admin has removed it, and null if none has allowed it"),
});
const signInLink = z.object({ path: z.string().describe("To be put after the hub's address"), expiresAt: z.date() });

const INVITATION_MS = 7 * DAY_MS;

export const userOperations = {
  "users.me": operation("member", "Say who you are")
    .input(z.strictObject({}))
    .output(user)
    .handler(({ context }) => context.user),

  "users.list": operation("member", "List users and their platform accounts")
    .input(z.strictObject({ cursor: z.guid().optional(), limit: z.int().min(1).max(1000).default(200) }))
    .output(
      z.object({ users: z.array(user.extend({ accounts: z.array(account) })), nextCursor: z.string().nullable() }),
    )
    .handler(async ({ input: { cursor, limit }, context: { hub } }) => {
      const page = await hub.db
        .select()
        .from(users)
        .where(cursor ? gt(users.id, cursor) : undefined)
        .orderBy(users.id)
        .limit(limit);
      const linked = await hub.db
        .select()
        .from(accounts)
        .where(
          inArray(
            accounts.userId,
            page.map(({ id }) => id),
          ),
        );
      const byUser = Map.groupBy(linked, ({ userId }) => userId);
      return {
        users: page.map((row) => ({ ...row, accounts: byUser.get(row.id) ?? [] })),
        nextCursor: page[limit - 1]?.id ?? null,
      };
    }),

  "users.create": operation("admin", "Add a user who has no platform account yet")
    .input(z.strictObject({ name, email: z.email().optional(), role: role.default("member") }))
    .output(user)
    .handler(async ({ input, context: { hub } }) =>
      only(
        await hub.db
          .insert(users)
          .values({ ...input, createdAt: hub.clock.now() })
          .returning(),
      ),
    ),

  "users.configure": operation("admin", "Change a user's name, address or role, or suspend them")
    .input(
      z.strictObject({
        userId: z.guid(),
        name: name.optional(),
        email: z.email().nullable().optional().describe("null removes it"),
        role: role.optional(),
        suspended: z.boolean().optional(),
        base: baseOf(user.omit({ id: true })),
      }),
    )
    .output(user)
    .handler(async ({ input: { userId: id, base, ...changes }, context: { hub } }) => {
      if (id === FIRST_ADMIN_ID && (changes.role === "member" || changes.suspended))
        throw new Refusal("CONFLICT", "The first admin stays an admin.");
      return hub.db.transaction(async (tx) => {
        const [current] = await tx.select().from(users).where(eq(users.id, id)).for("no key update");
        if (!current) throw new Refusal("NOT_FOUND", `There is no user ${id}.`);
        requireUnchanged(`The user ${current.name}`, base, current, changes);
        return only(
          await tx
            .update(users)
            .set({ ...changes, id })
            .where(eq(users.id, id))
            .returning(),
        );
      });
    }),

  "users.invite": operation("admin", "Make a link that signs a user in once, within 7 days")
    .input(z.strictObject({ userId: z.guid() }))
    .output(signInLink)
    .handler(async ({ input, context }) =>
      createSignInLink(context.hub, await requireTokenHolder(context, input.userId), INVITATION_MS),
    ),

  "users.signInLink": operation("member", "Make a link that signs you in to the app once, within an hour")
    .input(z.strictObject({}))
    .output(signInLink)
    .handler(({ context: { hub, user } }) => createSignInLink(hub, user.id)),

  "accounts.allow": operation("admin", "Let a guest, an outsider or a bot command the hub, or stop letting them")
    .input(
      z.strictObject({
        platform: name.describe("A connected platform, such as slack"),
        externalId: name,
        name: name.optional(),
        allowed: z.boolean().default(true),
      }),
    )
    .output(user)
    .handler(({ input: { platform, externalId, name = externalId, allowed }, context: { hub } }) =>
      inChange(hub, async (change) => {
        if (allowed && !hub.frontEnds.has(platform))
          throw new Refusal("NOT_FOUND", `No platform ${platform} is connected.`);
        const { tx } = change;
        const person = { platform, externalId, name };
        const { id } = await ensureUser(change, person);
        if (allowed) await allowAccount(tx, id, person);
        else if (await removeAccount(tx, id, person)) await signOutAccount(tx, person);
        return requireUser(tx, id);
      }),
    ),
};
