import { desc, eq } from "drizzle-orm";
import { z } from "zod";
import { requireUser } from "../../../core/access/require-user.ts";
import { settleConfirmation } from "../../../core/confirmations/confirmations.ts";
import { confirmations } from "../../../core/confirmations/tables.ts";
import { Refusal } from "../../../core/errors.ts";
import { requireThread } from "../../../core/threads/find-thread.ts";
import { type Caller, done, operation, threadId } from "../operation.ts";
import type { OperationTool } from "../operation-tool.ts";

const LISTED = 100;
const naming = z.strictObject({ confirmationId: z.guid() });

async function requireConfirmation({ hub, user, thread: agent }: Caller, id: string) {
  if (agent) throw new Refusal("FORBIDDEN", "Only a person may answer a confirmation.");
  const [confirmation] = await hub.db.select().from(confirmations).where(eq(confirmations.id, id));
  if (!confirmation) throw new Refusal("NOT_FOUND", `There is no confirmation ${id}.`);
  return { ...confirmation, thread: await requireThread(hub.db, user, confirmation.threadId) };
}

export const confirmationOperations = {
  "confirmations.list": operation("member", "List the changes that a thread's agent has asked people to confirm")
    .input(z.strictObject({ threadId }))
    .output(
      z.object({
        confirmations: z.array(
          z.object({
            id: z.string(),
            tool: z.string(),
            summary: z.string(),
            input: z.record(z.string(), z.unknown()),
            state: z.enum(["pending", "approved", "declined"]),
            createdAt: z.date(),
          }),
        ),
      }),
    )
    .handler(async ({ input, context: { hub, user } }) => {
      const { id } = await requireThread(hub.db, user, input.threadId);
      const ofThread = eq(confirmations.threadId, id);
      return {
        confirmations: await hub.db
          .select()
          .from(confirmations)
          .where(ofThread)
          .orderBy(desc(confirmations.createdAt))
          .limit(LISTED),
      };
    }),

  "confirmations.approve": operation("member", "Make the change that an agent asked for, with your own rights")
    .input(naming)
    .output(done)
    .handler(async ({ input, context }) => {
      const { hub, user } = context;
      const { id, thread, ...held } = await requireConfirmation(context, input.confirmationId);
      if (held.personalTo && held.personalTo !== user.id) {
        const { name } = await requireUser(hub.db, held.personalTo);
        throw new Refusal("FORBIDDEN", `Only ${name} may approve this, since it changes something of their own.`);
      }
      const tool = hub.tools.find((tool): tool is OperationTool => tool.name === held.tool && "perform" in tool);
      if (!tool) throw new Refusal("CONFLICT", `This hub no longer has the tool ${held.tool}.`);
      await settleConfirmation(hub, id, user, () => tool.perform(held.input, { hub, user, thread }));
      return {};
    }),

  "confirmations.decline": operation("member", "Refuse the change that an agent asked for")
    .input(naming)
    .output(done)
    .handler(async ({ input, context }) => {
      const { id } = await requireConfirmation(context, input.confirmationId);
      await settleConfirmation(context.hub, id, context.user);
      return {};
    }),
};
