import { describeError, Refusal } from "../errors.ts";
import { isLastAttempt, laneJob } from "../store/lanes.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { requireFrontEnd } from "../wakes/front-end.ts";
import type { Sending } from "./outgoing.ts";
import { OUTBOX_QUEUE } from "./post.ts";
import { outbox } from "./tables.ts";

export const outboxJob = laneJob(OUTBOX_QUEUE, outbox, async (hub, row, isHeld) => {
  const { platform, destination, marker, threadId, item, createdAt } = row;
  let hasPosted = false;
  const sending: Sending = {
    ...{ marker, threadId, item, createdAt },
    to: { platform, id: destination },
    isRepeat: row.attempts > 1,
    async requireClaim() {
      if (!(await isHeld())) throw new Error("Another worker may have taken this message over");
      hasPosted = true;
    },
  };
  try {
    await requireFrontEnd(hub, platform).send(sending);
  } catch (error) {
    if (isLastAttempt(row.attempts, error) && threadId && item.type !== "acknowledge") {
      const fate = error instanceof Refusal ? "was refused" : "could not be delivered";
      await recordEntry(hub, threadId, {
        type: "warning",
        text: `A message to ${platform} ${fate}: ${describeError(error)}`,
      });
    }
    throw error;
  } finally {
    if (hasPosted && !(await isHeld()))
      await requireFrontEnd(hub, platform)
        .removeCopies?.(sending)
        .catch((err) => hub.log.warn({ err, threadId }, "A copy may be left"));
  }
  return { state: "done", reason: null };
});
