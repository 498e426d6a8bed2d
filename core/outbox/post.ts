import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { type Address, addressKey, type Outgoing } from "./outgoing.ts";
import { outbox } from "./tables.ts";

export const OUTBOX_QUEUE = "outbox";

/** Has `item` delivered once this change commits, after everything posted to the same place before it. */
export async function post(change: Change, to: Address, item: Outgoing, threadId?: string): Promise<void> {
  const { hub, tx } = change;
  // A reaction has no place in the order of messages, and its rate limit must not hold an answer up.
  const lane = item.type === "acknowledge" ? `${addressKey(to)}:acknowledge` : addressKey(to);
  const now = hub.clock.now();
  await tx.insert(outbox).values({
    platform: to.platform,
    destination: to.id,
    lane,
    threadId,
    item: storable(hub.masker, item),
    availableAt: now,
    createdAt: now,
  });
  change.afterCommit(() => hub.doorbell.ring(OUTBOX_QUEUE, lane));
}
