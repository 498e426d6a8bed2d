import { findExternalId } from "../access/people.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";

/** Puts a question from the hub to a locked thread's person, in the timeline and in the thread's home, which may be its parent. */
export async function askOwner(change: Change, thread: Thread, markdown: string): Promise<void> {
  await appendEntries(change, thread, [{ type: "warning", text: markdown }], { isAsking: true });
  const { home } = thread;
  if (!home) return;
  const notify = await findExternalId(change.tx, thread.ownerId, home.platform);
  await post(change, home, { type: "notice", markdown, notify, isQuestion: true }, thread.id);
}
