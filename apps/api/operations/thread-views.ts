import { eventIterator } from "@orpc/server";
import { and, sql } from "drizzle-orm";
import { z } from "zod";
import { requireProject } from "../../../core/projects/find-project.ts";
import { atOneMoment, only } from "../../../core/store/database.ts";
import { describeActivity, threadActivity } from "../../../core/threads/activity.ts";
import { describeThreads, needsPerson, threadDescription } from "../../../core/threads/describe-threads.ts";
import type { Entry } from "../../../core/threads/entry.ts";
import { feedThreads } from "../../../core/threads/feed.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { followThread, type LiveText } from "../../../core/threads/follow-thread.ts";
import { listThreads } from "../../../core/threads/list-threads.ts";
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
    .output(threadDescription.extend(threadActivity.shape))
    .handler(({ input, context: { hub, user } }) =>
      atOneMoment(hub.db, async (tx) => {
        const thread = await requireThread(tx, user, input.threadId);
        const [described, activity] = await Promise.all([
          describeThreads(tx, [thread]),
          describeActivity(tx, user, thread),
        ]);
        return { ...only(described), ...activity };
      }),
    ),

  "threads.list": operation("member", "List threads, the latest to be active first")
    .input(
      z.strictObject({
        projectId: projectId.optional(),
        archived: z.boolean().optional(),
        mine: z.boolean().optional(),
        needsPerson: z.boolean().optional(),
        search: z.string().trim().max(500).optional().describe("A code, or words of the title and the messages"),
        cursor: z
          .string()
          .regex(/^\d{1,15}\.\d{1,15}$/, "must be the nextCursor of an earlier call")
          .nullish(),
        limit: z.int().min(1).max(1000).default(50),
      }),
    )
    .output(z.object({ threads: z.array(threadDescription), nextCursor: z.string().nullable() }))
    .handler(async ({ input: { projectId, archived, search, cursor, limit, ...input }, context: { hub, user } }) => {
      const [activeMs, position] = cursor?.split(".").map(Number) ?? [];
      const condition = and(
        input.needsPerson ? needsPerson : undefined,
        activeMs
          ? sql`(${threads.activeAt}, ${threads.position}) < (${new Date(activeMs).toISOString()}, ${position})`
          : undefined,
      );
      const page = await listThreads(hub.db, user, {
        projectId: projectId && (await requireProject(hub.db, user, projectId)).id,
        ownerId: input.mine ? user.id : undefined,
        archived,
        search,
        condition,
        limit,
      });
      const last = page[limit - 1];
      return {
        threads: await describeThreads(hub.db, page),
        nextCursor: last ? `${last.activeAt.getTime()}.${last.position}` : null,
      };
    }),

  "threads.feed": operation("member", "Stream the threads that change, as server-sent events")
    .input(z.strictObject({}))
    .output(eventIterator(z.object({ threads: z.array(threadDescription) })))
    .handler(({ context: { hub, user }, signal }) => feedThreads(hub, user, signal)),

  "models.list": operation("member", "List the models that the hub has credentials for")
    .input(z.strictObject({}))
    .output(z.object({ default: z.string(), models: z.array(z.object({ id: z.string(), name: z.string() })) }))
    .handler(({ context }) => context.hub.models.list()),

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
      return followThread(hub, user.id, id, input.after, signal);
    }),
};
