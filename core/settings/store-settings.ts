import { eq, isNull, or, type SQL } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../errors.ts";
import { only, type Queryable, type Transaction } from "../store/database.ts";
import { botName, type Layers, REACTIONS, type Settings } from "./reactions.ts";
import { settings } from "./tables.ts";

const MAX_BOTS = 100;
const UNSET: Settings = { reactions: { bots: {} } };

const reaction = z.enum(REACTIONS).nullable();

/** What is left out stays as it is, and null takes a setting back. */
export const settingsChanges = z.strictObject({
  reactions: z
    .strictObject({
      humanFeedback: reaction.optional(),
      ci: reaction.optional(),
      conflicts: reaction.optional(),
      bots: z
        .record(z.string().regex(/^(@|app\/)?[a-z\d][\w-]{0,99}(\[bot\])?$/i, "must be a login"), reaction)
        .optional(),
    })
    .optional(),
  conflictMaxAgeDays: z.number().min(0).max(3650).nullable().optional(),
});

const isScope = (userId: string | null): SQL => (userId ? eq(settings.userId, userId) : isNull(settings.userId));

export async function findSettings(db: Queryable, userId: string): Promise<Layers> {
  const rows = await db
    .select()
    .from(settings)
    .where(or(isScope(null), isScope(userId)));
  const of = (scope: string | null) => rows.find((row) => row.userId === scope)?.value ?? UNSET;
  return { org: of(null), user: of(userId) };
}

/** With no user, changes the organization's. */
export async function changeSettings(
  tx: Transaction,
  userId: string | null,
  { reactions, ...changes }: z.infer<typeof settingsChanges>,
): Promise<void> {
  const { value: before } = only(
    await tx
      .insert(settings)
      .values({ userId, value: UNSET })
      .onConflictDoUpdate({ target: settings.userId, set: { userId } })
      .returning(),
  );
  const given = Object.entries(reactions?.bots ?? {}).map(([login, mode]) => [botName(login), mode]);
  const bots = { ...before.reactions.bots, ...Object.fromEntries(given) };
  const merged = { ...before, ...changes, reactions: { ...before.reactions, ...reactions, bots } };
  const value: Settings = JSON.parse(JSON.stringify(merged, (_, field) => field ?? undefined));
  if (Object.keys(value.reactions.bots).length > MAX_BOTS)
    throw new Refusal("BAD_REQUEST", `At most ${MAX_BOTS} bots may be added. Set one to null to remove it.`);
  await tx.update(settings).set({ value }).where(isScope(userId));
}
