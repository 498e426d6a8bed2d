import { Refusal } from "../errors.ts";
import { laneJob } from "../store/lanes.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { requireFrontEnd } from "../wakes/front-end.ts";
import { OUTBOX_QUEUE } from "./post.ts";
import { outbox } from "./tables.ts";

export const outboxJob = laneJob(OUTBOX_QUEUE, outbox, async (hub, row) => {
  const { platform, destination, marker, threadId, item, createdAt } = row;
  const to = { platform, id: destination };
  try {
    await requireFrontEnd(hub, platform).send({ marker, to, threadId, item, isRepeat: row.attempts > 1, createdAt });
  } catch (error) {
    if (error instanceof Refusal && threadId && item.type !== "acknowledge") {
      await recordEntry(hub, threadId, {
        type: "warning",
        text: `A message to ${platform} was refused: ${error.message}`,
      });
    }
    throw error;
  }
  return { state: "done", reason: null };
});
