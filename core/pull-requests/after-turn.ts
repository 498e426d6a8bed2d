import { and, eq } from "drizzle-orm";
import type { Ending } from "../agent/end-turn.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { type Review, reviews } from "./tables.ts";

export const REVIEWS_QUEUE = "reviews";

/** Hands what came of a running review to the job that posts it. False if it had ended. */
export async function concludeReview(
  { hub, tx, afterCommit }: Change,
  threadId: string,
  result: Pick<Review, "state" | "summary"> & Partial<Pick<Review, "findings">>,
): Promise<boolean> {
  const [review] = await tx
    .update(reviews)
    .set({ ...storable(hub.masker, result), dueAt: hub.clock.now() })
    .where(and(eq(reviews.threadId, threadId), eq(reviews.state, "running")))
    .returning();
  if (review) afterCommit(() => hub.doorbell.ring(REVIEWS_QUEUE, review.key));
  return review !== undefined;
}

/** Runs in the transaction that ends a locked thread's turn. A review that ends with nothing submitted has failed. */
export async function afterTurn(change: Change, thread: Thread, { outcome, text }: Ending): Promise<void> {
  if (thread.kind !== "review" || thread.isDue) return;
  const causes = {
    finished: "The reviewer ended without submitting it.",
    stopped: "It was stopped.",
    failed: text,
    paused: text,
  };
  await concludeReview(change, thread.id, { state: "failed", summary: causes[outcome] });
}
