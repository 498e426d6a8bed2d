import { and, eq } from "drizzle-orm";
import { z } from "zod";
import { requireUser } from "../../../core/access/require-user.ts";
import { apiTokens } from "../../../core/access/tables.ts";
import { createToken } from "../../../core/access/tokens.ts";
import { Refusal } from "../../../core/errors.ts";
import { type Caller, done, operation } from "../operation.ts";

export async function requireTokenHolder({ hub, user: caller }: Caller, userId = caller.id): Promise<string> {
  if (userId !== caller.id && caller.role !== "admin")
    throw new Refusal("FORBIDDEN", "Only an admin may manage another user's tokens.");
  return (await requireUser(hub.db, userId)).id;
}

export const tokenOperations = {
  "tokens.create": operation("member", "Make an API token, which is shown this once")
    .input(z.strictObject({ name: z.string().trim().min(1).max(100), userId: z.guid().optional() }))
    .output(z.object({ id: z.string(), token: z.string() }))
    .handler(async ({ input, context }) =>
      createToken(context.hub, await requireTokenHolder(context, input.userId), input.name),
    ),

  "tokens.list": operation("member", "List API tokens")
    .input(z.strictObject({ userId: z.guid().optional() }))
    .output(z.object({ tokens: z.array(z.object({ id: z.string(), name: z.string(), createdAt: z.date() })) }))
    .handler(async ({ input, context }) => ({
      tokens: await context.hub.db
        .select()
        .from(apiTokens)
        .where(eq(apiTokens.userId, await requireTokenHolder(context, input.userId))),
    })),

  "tokens.revoke": operation("member", "Revoke an API token")
    .input(z.strictObject({ tokenId: z.guid() }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const isTheirs = user.role === "admin" ? undefined : eq(apiTokens.userId, user.id);
      const { count } = await hub.db.delete(apiTokens).where(and(eq(apiTokens.id, input.tokenId), isTheirs));
      if (count === 0) throw new Refusal("NOT_FOUND", `You have no token ${input.tokenId}.`);
      return {};
    }),
};
