import { eventIterator } from "@orpc/server";
import { and, desc, eq, lt } from "drizzle-orm";
import { z } from "zod";
import { requireProject } from "../../../core/projects/find-project.ts";
import { only } from "../../../core/store/database.ts";
import { describeThreads, threadDescription } from "../../../core/threads/describe-threads.ts";
import type { Entry } from "../../../core/threads/entry.ts";
import { requireThread, selectVisibleThreads } from "../../../core/threads/find-thread.ts";
import { followThread, type LiveText } from "../../../core/threads/follow-thread.ts";
import { threads } from "../../../core/threads/tables.ts";
import { readEntries } from "../../../core/threads/transcript.ts";
import { operation, projectId, threadId } from "../operation.ts";

const after = z.int32().min(0).default(0).describe("The last seq that you have");
// The fields beyond these depend on the type, and are listed in docs/threads.md.
const event = z.looseObject({ seq: z.number(), type: z.string(), at: z.date() }) as z.ZodType as z.ZodType<
  Entry,
  Entry
>;
const liveText: z.ZodType<LiveText, LiveText> = z.object({ type: z.literal("text"), text: z.string() });

export const threadViews = {
  "threads.inspect": operation("member", "Show a thread's state")
    .input(z.strictObject({ threadId }))
    .output(threadDescription)
    .handler(async ({ input, context: { hub, user } }) =>
      only(await describeThreads(hub.db, [await requireThread(hub.db, user, input.threadId)])),
    ),

  "threads.list": operation("member", "List threads, newest first")
    .input(
      z.strictObject({
        projectId: projectId.optional(),
        archived: z.boolean().optional(),
        cursor: z
          .string()
          .regex(/^\d{1,15}$/, "must be the nextCursor of an earlier call")
          .nullish(),
        limit: z.int().min(1).max(1000).default(50),
      }),
    )
    .output(z.object({ threads: z.array(threadDescription), nextCursor: z.string().nullable() }))
    .handler(async ({ input: { projectId, archived, cursor, limit }, context: { hub, user } }) => {
      const wanted = and(
        projectId ? eq(threads.projectId, (await requireProject(hub.db, user, projectId)).id) : undefined,
        archived === undefined ? undefined : eq(threads.archived, archived),
        cursor ? lt(threads.position, Number(cursor)) : undefined,
      );
      const page = await selectVisibleThreads(hub.db, user, wanted).orderBy(desc(threads.position)).limit(limit);
      return { threads: await describeThreads(hub.db, page), nextCursor: page[limit - 1]?.position.toString() ?? null };
    }),

  "threads.events": operation("member", "Read a thread's transcript, oldest first")
    .input(z.strictObject({ threadId, after, limit: z.int().min(1).max(5000).default(500) }))
    .output(z.object({ events: z.array(event) }))
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      return { events: await readEntries(hub.db, id, input.after, { limit: input.limit }) };
    }),

  "threads.follow": operation("member", "Stream a thread's transcript and live text, as server-sent events")
    .input(z.strictObject({ threadId, after }))
    .output(eventIterator(z.union([liveText, event])))
    .handler(async ({ input, context: { hub, user }, signal }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      return followThread(hub, id, input.after, signal);
    }),
};
