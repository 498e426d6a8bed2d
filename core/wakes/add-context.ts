import { storable } from "../secrets/storable.ts";
import type { Change } from "../store/change.ts";
import { messages, type Thread } from "../threads/tables.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import type { EarlierMessage } from "./wake-event.ts";

/** Puts messages in a locked thread's inbox as background, which wakes nothing. */
export async function addContext(
  { hub, tx }: Change,
  thread: Thread,
  source: string,
  earlier: EarlierMessage[],
): Promise<void> {
  if (earlier.length === 0) return;
  const rows = storable(await threadMasker(hub, tx, thread), earlier).map((message) => ({
    ...message,
    threadId: thread.id,
    mode: "context" as const,
    source,
  }));
  await tx.insert(messages).values(rows).onConflictDoNothing();
}
