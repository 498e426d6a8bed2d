import { and, desc, eq, lt, type SQL, sql } from "drizzle-orm";
import { z } from "zod";
import { auditLog } from "../../../core/audit/tables.ts";
import { firstOfEach } from "../../../core/store/first-of-each.ts";
import { operation } from "../operation.ts";

const record = z.object({
  id: z.number(),
  actorId: z.string(),
  actorName: z.string(),
  action: z.string(),
  details: z.record(z.string(), z.unknown()),
  at: z.date(),
});

/** The latest records of each action that starts with `prefix`. There are few actions, however long the log. */
function isAmongLatest(prefix: string, before: number, limit: number): SQL {
  // Given `action = …`, the planner would walk back through the ids of all actions.
  return sql`${auditLog.id} = any(array(
    select latest.id from ${firstOfEach(auditLog.action, auditLog.id)} as known, lateral (
      select id from ${auditLog} where action >= known.action and action <= known.action and id < ${before}
      order by action desc, id desc limit ${limit}) as latest
    where starts_with(known.action, ${prefix}) order by latest.id desc limit ${limit}))`;
}

export const auditOperations = {
  "audit.list": operation("admin", "Read who changed settings and secrets, and who merged, newest first")
    .input(
      z.strictObject({
        action: z.string().trim().max(100).optional().describe("The start of an action's name, such as variables."),
        userId: z.guid().optional(),
        cursor: z.int().min(1).nullish(),
        limit: z.int().min(1).max(500).default(100),
      }),
    )
    .output(z.object({ records: z.array(record), nextCursor: z.number().nullable() }))
    .handler(async ({ input: { action, userId, cursor, limit }, context: { hub } }) => {
      const wanted = and(
        action ? sql`starts_with(${auditLog.action}, ${action})` : undefined,
        userId ? eq(auditLog.actorId, userId) : undefined,
        action && !userId ? isAmongLatest(action, cursor ?? Number.MAX_SAFE_INTEGER, limit) : undefined,
        cursor ? lt(auditLog.id, cursor) : undefined,
      );
      const records = await hub.db.select().from(auditLog).where(wanted).orderBy(desc(auditLog.id)).limit(limit);
      return { records, nextCursor: records[limit - 1]?.id ?? null };
    }),
};
