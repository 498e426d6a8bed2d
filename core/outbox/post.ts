import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { type Address, addressKey, type Outgoing } from "./outgoing.ts";
import { outbox } from "./tables.ts";

export const OUTBOX_QUEUE = "outbox";

/** Has items delivered once this change commits, each after everything posted to the same place before it. */
export async function postAll(
  { hub, tx, afterCommit }: Change,
  posts: { to: Address; item: Outgoing }[],
  threadId?: string,
): Promise<void> {
  if (posts.length === 0) return;
  const now = hub.clock.now();
  const rows = posts.map(({ to, item }) => ({
    platform: to.platform,
    destination: to.id,
    // A reaction has no place in the order of messages, and its rate limit must not hold an answer up.
    lane: item.type === "acknowledge" ? `${addressKey(to)}:acknowledge` : addressKey(to),
    threadId,
    item: storable(hub.masker, item),
    availableAt: now,
    createdAt: now,
  }));
  await tx.insert(outbox).values(rows);
  for (const { lane } of rows) afterCommit(() => hub.doorbell.ring(OUTBOX_QUEUE, lane));
}

export function post(change: Change, to: Address, item: Outgoing, threadId?: string): Promise<void> {
  return postAll(change, [{ to, item }], threadId);
}
