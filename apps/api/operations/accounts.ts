import { eq } from "drizzle-orm";
import { z } from "zod";
import { suspendIfShutOut } from "../../../core/access/allow-account.ts";
import { isAccount, lockAccount } from "../../../core/access/link/account.ts";
import { openLink } from "../../../core/access/link/link-secrets.ts";
import { mergeUsers } from "../../../core/access/link/merge-users.ts";
import { verifiedAddresses } from "../../../core/access/link/tables.ts";
import { findAccount } from "../../../core/access/people.ts";
import { accounts, users } from "../../../core/access/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { only } from "../../../core/store/database.ts";
import { signOutAccount } from "../../auth/stand-ins.ts";
import { done, operation } from "../operation.ts";

const name = z.string().trim().min(1).max(100);

export const accountOperations = {
  "accounts.list": operation("member", "List the platform accounts that are linked to you")
    .input(z.strictObject({}))
    .output(
      z.object({
        accounts: z.array(z.object({ platform: z.string(), externalId: z.string(), address: z.string().nullable() })),
      }),
    )
    .handler(async ({ context: { hub, user } }) => ({
      accounts: await hub.db
        .select({ platform: accounts.platform, externalId: accounts.externalId, address: verifiedAddresses.address })
        .from(accounts)
        .leftJoin(verifiedAddresses, isAccount(verifiedAddresses, accounts))
        .where(eq(accounts.userId, user.id))
        .orderBy(accounts.platform, accounts.externalId),
    })),

  "accounts.link": operation("member", "Open a link from !link, for the code that its account must send back")
    .input(z.strictObject({ token: z.string().trim().min(1).max(2000).describe("The link, or its last part") }))
    .output(z.object({ platform: z.string(), name: z.string(), code: z.string() }))
    .handler(({ input, context: { hub, user } }) =>
      openLink(hub, user, input.token.slice(input.token.lastIndexOf("/") + 1)),
    ),

  "accounts.unlink": operation("member", "Make one of your accounts, or as an admin anyone's, a user of its own")
    .input(z.strictObject({ platform: name, externalId: name }))
    .output(done)
    .handler(({ input, context: { hub, user: caller } }) =>
      hub.db.transaction(async (tx) => {
        await lockAccount(tx, input);
        const { user } = (await findAccount(tx, input)) ?? {};
        if (!user || (user.id !== caller.id && caller.role !== "admin"))
          throw new Refusal("NOT_FOUND", `You have no ${input.platform} account ${input.externalId}.`);
        if ((await tx.$count(accounts, eq(accounts.userId, user.id))) === 1 && user.role !== "admin")
          throw new Refusal("CONFLICT", "That account is the user's only one, so it is linked to nothing.");
        const values = { name: user.name, suspended: user.suspended, createdAt: hub.clock.now() };
        const alone = only(await tx.insert(users).values(values).returning());
        await tx.update(accounts).set({ userId: alone.id }).where(isAccount(accounts, input));
        await signOutAccount(tx, input);
        await suspendIfShutOut(tx, user.id);
        return {};
      }),
    ),

  "users.merge": operation("admin", "Make two users one, who has the accounts, threads and settings of both")
    .input(z.strictObject({ userId: z.guid().describe("Whose name and settings win"), otherUserId: z.guid() }))
    .output(z.object({ id: z.string(), name: z.string() }))
    .handler(({ input, context: { hub } }) =>
      hub.db.transaction((tx) => mergeUsers(tx, input.userId.toLowerCase(), input.otherUserId.toLowerCase())),
    ),
};
