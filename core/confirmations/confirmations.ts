import { and, eq } from "drizzle-orm";
import type { User } from "../access/tables.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { post } from "../outbox/post.ts";
import { type Change, inChange } from "../store/change.ts";
import { allowLongWait, only } from "../store/database.ts";
import { type Lease, underLease } from "../threads/lease.ts";
import { platformDestinations } from "../threads/progress.ts";
import type { Thread } from "../threads/tables.ts";
import { appendEntries } from "../threads/transcript.ts";
import { announceChange, lockThread } from "../threads/update-thread.ts";
import { beginWait, endWait } from "../threads/waits.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { type Confirmation, confirmations } from "./tables.ts";

const WAIT_KIND = "confirmation";

async function showOnTimeline(change: Change, thread: Thread, { id, summary, state }: Confirmation): Promise<void> {
  await appendEntries(change, thread, [{ type: "confirmation", confirmationId: id, summary, state }]);
  announceChange(change, thread.id);
}

/** Holds a tool call back, and asks the thread's people about it. */
export function askConfirmation(
  hub: Hub,
  lease: Lease,
  call: Pick<Confirmation, "tool" | "input" | "summary" | "personalTo">,
): Promise<string> {
  return underLease(hub, lease, async (change, thread) => {
    const values = { ...call, threadId: thread.id, createdAt: hub.clock.now() };
    const asked = only(await change.tx.insert(confirmations).values(values).returning());
    await beginWait(change.tx, thread.id, {
      kind: WAIT_KIND,
      key: asked.id,
      label: `Waiting on a person's confirmation: ${call.summary}`,
    });
    await showOnTimeline(change, thread, asked);
    const markdown = `${thread.code} needs a person's confirmation for this: ${call.summary}. Review it in the app, or with \`rouse env confirm ${thread.code}\`.`;
    for (const to of platformDestinations(thread)) await post(change, to, { type: "notice", markdown }, thread.id);
    return asked.id;
  });
}

/**
 * Settles a confirmation once, and tells the agent. With `perform` it is approved; if that throws, or the hub stops
 * first, it stays pending.
 */
export function settleConfirmation(hub: Hub, id: string, user: User, perform?: () => Promise<unknown>): Promise<void> {
  return inChange(hub, async (change) => {
    const [settled] = await change.tx
      .update(confirmations)
      .set({ state: perform ? "approved" : "declined", decidedBy: user.id })
      .where(and(eq(confirmations.id, id), eq(confirmations.state, "pending")))
      .returning();
    if (!settled) throw new Refusal("CONFLICT", "That has already been approved or declined.");
    await allowLongWait(change.tx);
    // Before the thread is locked, which the operation may need to do itself.
    const result = await perform?.();

    const { threadId, tool, state } = settled;
    const thread = await lockThread(change.tx, threadId);
    const listeners = await endWait(change.tx, threadId, WAIT_KIND, id);
    await showOnTimeline(change, thread, settled);
    const text = `${user.name} ${state} your call of ${tool}.${perform ? ` It gave: ${JSON.stringify(result)}` : ""}`;
    await wakeWithin(change, {
      type: "news",
      key: `confirmation:${id}`,
      target: { threadId },
      source: "confirmation",
      text,
      listeners,
    });
  });
}
