import { and, eq, lte, ne } from "drizzle-orm";
import { z } from "zod";
import { defineTool, type ToolContext, type ToolOutput } from "../agent/tool.ts";
import { DAY_MS, fromNow, SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import { storableText } from "../secrets/storable.ts";
import { inChange } from "../store/change.ts";
import { dueRows, type Job } from "../store/jobs.ts";
import { hasMessage } from "../threads/has-message.ts";
import { underLease } from "../threads/lease.ts";
import { lockThread } from "../threads/update-thread.ts";
import { beginWait, endWait } from "../threads/waits.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { timers } from "./tables.ts";

const MAX_TIMERS = 20;

const input = z.object({
  seconds: z
    .number()
    .positive()
    .max((7 * DAY_MS) / SECOND_MS, "must be 7 days at most"),
  note: z.string().max(2000).describe("What to do then; it is read back to you"),
});

function set(
  { seconds, note: given }: z.infer<typeof input>,
  { hub, thread, masker, callId: id }: ToolContext,
): Promise<ToolOutput> {
  return underLease(hub, thread, async ({ tx }, locked) => {
    if (locked.isStopping) return { content: "Not set: the thread is being stopped.", isError: true };
    if (await hasMessage(tx, thread.id, `timer:${id}`)) return { content: "The timer has already gone off." };
    if ((await tx.$count(timers, and(eq(timers.threadId, thread.id), ne(timers.id, id)))) >= MAX_TIMERS)
      throw new Refusal("CONFLICT", `A thread may have ${MAX_TIMERS} timers at most.`);
    const dueAt = fromNow(hub.clock, seconds * SECOND_MS);
    const note = storableText(masker, given);
    await tx.insert(timers).values({ id, threadId: thread.id, note, dueAt }).onConflictDoNothing();
    await beginWait(tx, thread.id, { kind: "timer", key: id, label: `Waiting on a timer: ${note.slice(0, 100)}` });
    return { content: `The timer is set for ${dueAt.toISOString()}. End your turn, and it will wake you.` };
  });
}

export const setTimer = defineTool({
  name: "set_timer",
  description: "Wakes you later, in 7 days at most. Use it in place of sleeping in a command.",
  input,
  // A review that ends its turn has failed, so it cannot wait.
  isOffered: ({ thread }) => thread.kind !== "review",
  run: set,
  isRepeatable: true,
});

export const timersJob: Job = {
  queue: "timers",
  concurrency: 8,
  run: (hub, id) =>
    inChange(hub, async (change) => {
      const isDue = and(eq(timers.id, id), lte(timers.dueAt, hub.clock.now()));
      const [timer] = await change.tx.select().from(timers).where(isDue);
      if (!timer) return;
      // The thread first, as a stop does, which may have cleared the timer meanwhile.
      const { id: threadId } = await lockThread(change.tx, timer.threadId);
      if ((await change.tx.delete(timers).where(isDue)).count === 0) return;
      const listeners = await endWait(change.tx, threadId, "timer", id);
      const text = `The timer that you set has gone off. Your note: ${timer.note}`;
      await wakeWithin(change, {
        type: "news",
        key: `timer:${id}`,
        target: { threadId },
        source: "timer",
        text,
        listeners,
      });
    }),
  findDue: dueRows(timers.id, (hub) => lte(timers.dueAt, hub.clock.now()), { orderBy: timers.dueAt }),
};
