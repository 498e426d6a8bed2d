import { and, eq } from "drizzle-orm";
import { accounts } from "../access/tables.ts";
import { THREAD_PLATFORM } from "../outbox/outgoing.ts";
import { post } from "../outbox/post.ts";
import type { Change } from "../store/change.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";

/** Puts a question from the hub to a locked thread's person, in the timeline and in the thread's home. */
export async function askOwner(change: Change, thread: Thread, markdown: string): Promise<void> {
  await appendEntries(change, thread, [{ type: "warning", text: markdown }], { isAsking: true });
  const { home } = thread;
  if (!home) return;
  const [owner] =
    home.platform === THREAD_PLATFORM
      ? []
      : await change.tx
          .select()
          .from(accounts)
          .where(and(eq(accounts.userId, thread.ownerId), eq(accounts.platform, home.platform)));
  await post(change, home, { type: "notice", markdown, notify: owner?.externalId }, thread.id);
}
