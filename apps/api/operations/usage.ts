import { and, desc, eq, gte, inArray, lte, or, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { requireUser } from "../../../core/access/require-user.ts";
import { users } from "../../../core/access/tables.ts";
import { DAY_MS, fromNow } from "../../../core/clock.ts";
import { Refusal } from "../../../core/errors.ts";
import { openTo, requireProject } from "../../../core/projects/find-project.ts";
import { projects } from "../../../core/projects/tables.ts";
import { capState, findCaps } from "../../../core/usage/caps.ts";
import { dayOf } from "../../../core/usage/record-usage.ts";
import { CAP_SCOPES, spendingCaps, usage } from "../../../core/usage/tables.ts";
import { type Caller, done, operation, projectId } from "../operation.ts";

const MAX_DAYS = 366;

const totals = z.array(z.object({ id: z.string(), name: z.string(), dollars: z.number(), tokens: z.number() }));
const cap = z.object({
  scope: z.enum(CAP_SCOPES),
  subject: z.string().describe("A project's id, a user's id, or org"),
  dollars: z.number(),
  spent: z.number().describe("In this calendar month, UTC"),
  state: z.enum(["fine", "warning", "reached"]),
});

/** One pass gives all three totals. Each row has a day, a project or a user, and null for the other two. */
async function findTotals({ hub, user }: Caller, wanted: SQL | undefined) {
  const { day, projectId, userId } = usage;
  const sums = hub.db
    .select({
      day,
      projectId,
      userId,
      dollars: sql`sum(${usage.dollars})`.mapWith(Number).as("dollars"),
      tokens: sql`sum(${usage.tokens})`.mapWith(Number).as("tokens"),
    })
    .from(usage)
    .innerJoin(projects, eq(projects.id, projectId))
    .where(and(wanted, openTo(user)))
    .groupBy(sql`grouping sets (${day}, ${projectId}, ${userId})`)
    .as("sums");
  const rows = await hub.db
    .select({
      day: sums.day,
      projectId: sums.projectId,
      userId: sums.userId,
      dollars: sums.dollars,
      tokens: sums.tokens,
      name: sql<string>`coalesce(${projects.name}, ${users.name}, ${sums.day}::text)`,
    })
    .from(sums)
    .leftJoin(projects, eq(projects.id, sums.projectId))
    .leftJoin(users, eq(users.id, sums.userId))
    .orderBy(sums.day, desc(sums.dollars));
  const by = (key: "day" | "projectId" | "userId") => rows.flatMap((row) => (row[key] ? { ...row, id: row[key] } : []));
  return { byDay: by("day"), byProject: by("projectId"), byUser: by("userId") };
}

async function findSubject(
  { hub, user }: Caller,
  given: { scope: string; projectId?: string; userId?: string },
): Promise<string> {
  const { scope, projectId, userId } = given;
  if (scope === "org" && !projectId && !userId) return "org";
  if (scope === "project" && projectId && !userId) return (await requireProject(hub.db, user, projectId)).id;
  if (scope !== "user" || !userId || projectId)
    throw new Refusal("BAD_REQUEST", "A project's cap takes a projectId, a user's a userId, and the org's neither.");
  return (await requireUser(hub.db, userId)).id;
}

export const usageOperations = {
  "usage.report": operation(
    "member",
    "Total what models have cost, by day, project and person; a member sees their own",
  )
    .input(
      z.strictObject({
        days: z.int().min(1).max(MAX_DAYS).default(30).describe("Counting back from today, UTC"),
        projectId: projectId.optional(),
      }),
    )
    .output(z.object({ from: z.string(), to: z.string(), byDay: totals, byProject: totals, byUser: totals }))
    .handler(async ({ input, context }) => {
      const { hub, user } = context;
      const [from, to] = [dayOf(fromNow(hub.clock, (1 - input.days) * DAY_MS)), dayOf(hub.clock.now())];
      const wanted = and(
        gte(usage.day, from),
        lte(usage.day, to),
        input.projectId ? eq(usage.projectId, (await requireProject(hub.db, user, input.projectId)).id) : undefined,
        user.role === "admin" ? undefined : eq(usage.userId, user.id),
      );
      return { from, to, ...(await findTotals(context, wanted)) };
    }),

  "caps.list": operation("member", "List the monthly spending caps that apply to you; for an admin, all")
    .input(z.strictObject({}))
    .output(z.object({ caps: z.array(cap) }))
    .handler(async ({ context: { hub, user } }) => {
      const open = hub.db
        .select({ id: sql`${projects.id}::text` })
        .from(projects)
        .where(openTo(user));
      const applies = or(inArray(spendingCaps.subject, ["org", user.id]), inArray(spendingCaps.subject, open));
      const visible = user.role === "admin" ? undefined : applies;
      const caps = await findCaps(hub.db, hub.clock, visible);
      return { caps: caps.map((found) => ({ ...found, state: capState(found) })) };
    }),

  "caps.set": operation("admin", "Set a monthly spending cap, which warns at 80% and then pauses threads")
    .input(
      z.strictObject({
        scope: z.enum(CAP_SCOPES),
        projectId: projectId.optional(),
        userId: z.guid().optional(),
        dollars: z.number().min(0).max(1e9).nullable().describe("null removes the cap"),
      }),
    )
    .output(done)
    .handler(async ({ input, context }) => {
      const { db } = context.hub;
      const { scope, dollars } = input;
      const subject = await findSubject(context, input);
      if (dollars === null) await db.delete(spendingCaps).where(eq(spendingCaps.subject, subject));
      else
        await db
          .insert(spendingCaps)
          .values({ subject, scope, dollars })
          .onConflictDoUpdate({ target: spendingCaps.subject, set: { dollars, warnedIn: null } });
      return {};
    }),
};
