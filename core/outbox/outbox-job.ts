import { Refusal } from "../errors.ts";
import { laneJob } from "../store/lanes.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { requireFrontEnd } from "../wakes/front-end.ts";
import type { Sending } from "./outgoing.ts";
import { OUTBOX_QUEUE } from "./post.ts";
import { outbox } from "./tables.ts";

export const outboxJob = laneJob(OUTBOX_QUEUE, outbox, async (hub, row, isHeld) => {
  const { platform, destination, marker, threadId, item, createdAt } = row;
  const frontEnd = requireFrontEnd(hub, platform);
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
    await frontEnd.send(sending);
  } catch (error) {
    if (error instanceof Refusal && threadId && item.type !== "acknowledge") {
      await recordEntry(hub, threadId, {
        type: "warning",
        text: `A message to ${platform} was refused: ${error.message}`,
      });
    }
    throw error;
  } finally {
    if (hasPosted && !(await isHeld()))
      await frontEnd.removeCopies?.(sending).catch((err) => hub.log.warn({ err, threadId }, "A copy may be left"));
  }
  return { state: "done", reason: null };
});
