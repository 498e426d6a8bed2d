import { and, eq, inArray, sql } from "drizzle-orm";
import type { OwnedPull } from "../git/tables.ts";
import type { Change } from "../store/change.ts";
import { deliveries } from "../wakes/tables.ts";
import type { WakeOutcome } from "../wakes/wake-event.ts";

export const NOTHING_NEW: WakeOutcome = {
  decision: "ignore",
  reason: "The pull request was looked at, and nothing was new",
};

/** Those that are still being handled, whose own verdict would overwrite an answer. */
export async function findPendingCauses({ tx }: Change, causes: number[]): Promise<number[]> {
  if (causes.length === 0) return [];
  const isPending = and(inArray(deliveries.id, causes), eq(deliveries.state, "pending"));
  return (await tx.select({ id: deliveries.id }).from(deliveries).where(isPending)).map(({ id }) => id);
}

/** Writes what a look found on the deliveries that asked for it. */
export async function answerCauses(
  { tx }: Change,
  pull: OwnedPull,
  causes: number[],
  outcomes: WakeOutcome[],
): Promise<void> {
  const { decision, reason } = outcomes.find((outcome) => outcome.decision === "steer") ?? outcomes[0] ?? NOTHING_NEW;
  // One push is answered by many looks, of which any that found something says more than the rest.
  const isUndecided = outcomes.length > 0 ? undefined : eq(deliveries.decision, "batch");
  const { threadId } = pull;
  const projectId = sql`(select project_id from threads where id = ${threadId})`;
  await tx
    .update(deliveries)
    .set({ decision, reason, ...(outcomes.length > 0 && { threadId, projectId }) })
    .where(and(inArray(deliveries.id, causes), isUndecided));
}
