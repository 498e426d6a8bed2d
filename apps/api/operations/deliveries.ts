import { and, eq, lt, ne } from "drizzle-orm";
import { z } from "zod";
import { Refusal } from "../../../core/errors.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { DELIVERIES_QUEUE } from "../../../core/wakes/intake.ts";
import { isVisibleTo, listDeliveries } from "../../../core/wakes/list-deliveries.ts";
import { deliveries } from "../../../core/wakes/tables.ts";
import type { Decision } from "../../../core/wakes/wake-event.ts";
import { done, operation, threadId } from "../operation.ts";

const STATES = ["pending", "parked", "done", "failed"] as const;
const deliveryId = z.coerce.number<number | string>().int().positive();

// No body is shown: it may hold an aside, or a private conversation.
const delivery = z.object({
  id: z.number(),
  platform: z.string(),
  key: z.string().describe("The platform's name for it"),
  event: z.string(),
  conversation: z.string(),
  state: z.enum(STATES),
  decision: z.string().nullable(),
  reason: z.string().nullable(),
  attempts: z.number(),
  threadId: z.string().nullable(),
  threadCode: z.string().nullable(),
  createdAt: z.date(),
});

export const deliveryOperations = {
  "deliveries.list": operation("member", "List what the platforms sent, newest first, with what was decided and why")
    .input(
      z.strictObject({
        platform: z.string().max(100).optional(),
        decision: z.string().max(100).optional(),
        state: z.enum(STATES).optional(),
        threadId: threadId.optional(),
        cursor: z
          .string()
          .regex(/^\d{1,15}$/, "must be the nextCursor of an earlier call")
          .nullish(),
        limit: z.int().min(1).max(1000).default(50),
      }),
    )
    .output(z.object({ deliveries: z.array(delivery), nextCursor: z.string().nullable() }))
    .handler(async ({ input: { platform, decision, state, threadId, cursor, limit }, context: { hub, user } }) => {
      const wanted = and(
        threadId ? eq(deliveries.threadId, (await requireThread(hub.db, user, threadId)).id) : undefined,
        decision ? eq(deliveries.decision, decision as Decision) : undefined,
        state && eq(deliveries.state, state),
        cursor ? lt(deliveries.id, Number(cursor)) : undefined,
      );
      const page = await listDeliveries(hub.db, user, { wanted, platform, limit });
      return { deliveries: page, nextCursor: page[limit - 1]?.id.toString() ?? null };
    }),

  "deliveries.replay": operation("admin", "Run a delivery again, under today's settings; a thread reads nothing twice")
    .input(z.strictObject({ deliveryId }))
    .output(done)
    .handler(async ({ input, context: { hub, user } }) => {
      const isThis = and(eq(deliveries.id, input.deliveryId), isVisibleTo(hub.db, user));
      if ((await hub.db.$count(deliveries, isThis)) === 0)
        throw new Refusal("NOT_FOUND", `There is no delivery ${input.deliveryId}.`);
      const [replayed] = await hub.db
        .update(deliveries)
        .set({ state: "pending", attempts: 0, decision: null, reason: null, availableAt: hub.clock.now() })
        .where(and(isThis, ne(deliveries.state, "pending")))
        .returning({ lane: deliveries.lane });
      if (!replayed) throw new Refusal("CONFLICT", `Delivery ${input.deliveryId} is still being handled.`);
      hub.doorbell.ring(DELIVERIES_QUEUE, replayed.lane);
      return {};
    }),
};
