import type { Address } from "../outbox/outgoing.ts";
import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import type { EarlierMessage } from "../threads/tables.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { threadMasker } from "../variables/thread-masker.ts";

/** The hub's own note has no author. With `replyTo`, the turn that reads it also answers there. */
type Context = Omit<EarlierMessage, "authorName"> & { authorName?: string; replyTo?: Address };

/** Puts messages in a locked thread's inbox as background, which wakes nothing. */
export async function addContext({ hub, tx }: Change, thread: Thread, source: string, given: Context[]): Promise<void> {
  if (given.length === 0) return;
  const rows = storable(await threadMasker(hub, tx, thread), given).map((message) => ({
    ...message,
    threadId: thread.id,
    mode: "context" as const,
    source,
  }));
  await tx.insert(messages).values(rows).onConflictDoNothing();
}
