import { and, eq, lte, sql } from "drizzle-orm";
import { fromNow } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { describeCommandOutput } from "../machines/command-output.ts";
import type { CommandResult } from "../machines/commands.ts";
import { machines } from "../machines/tables.ts";
import { inChange } from "../store/change.ts";
import { dueRows, type Job } from "../store/jobs.ts";
import { getThread } from "../threads/get-thread.ts";
import { leaseMs } from "../threads/lease.ts";
import type { Thread } from "../threads/tables.ts";
import { announceChange, lockThread } from "../threads/update-thread.ts";
import { endWait } from "../threads/waits.ts";
import { threadMasker } from "../variables/thread-masker.ts";
import { wakeWithin } from "../wakes/wake.ts";
import { findCommandSite } from "./command-site.ts";
import { BACKGROUND_QUEUE } from "./start-in-background.ts";
import { backgroundCommands } from "./tables.ts";

const OUTPUT_CHARACTERS = 12_000;

/** `result` is missing if the machine stopped. */
async function report(hub: Hub, id: string, thread: Thread, result: CommandResult | undefined): Promise<void> {
  const output = result
    ? describeCommandOutput(await threadMasker(hub, hub.db, thread), result, OUTPUT_CHARACTERS)
    : "";
  await inChange(hub, async (change) => {
    await lockThread(change.tx, thread.id);
    const [row] = await change.tx.delete(backgroundCommands).where(eq(backgroundCommands.id, id)).returning();
    const listeners = await endWait(change.tx, thread.id, "command", id);
    await change.tx.update(machines).set({ usedAt: hub.clock.now() }).where(eq(machines.id, thread.machineId));
    announceChange(change, thread.id);
    if (!row || row.isStopped) return;
    const code = result?.exitCode ?? undefined;
    const how =
      code === undefined
        ? "is gone with its machine's processes, and its outcome is unknown"
        : `ended with exit code ${code}`;
    const late = code === 137 && row.deadline <= hub.clock.now() ? ", because it ran out of time" : "";
    await wakeWithin(change, {
      type: "news",
      key: `command:${id}`,
      target: { threadId: thread.id },
      source: "background command",
      text: `The background command ${how}${late}:\n$ ${row.command}\n${output}`,
      listeners,
      reaction: row.wakes ? undefined : { mode: "context", reason: "The agent asked not to be woken" },
    });
  });
}

/** Waits for one command to end. Meanwhile it ends the command when told to, or at its deadline. */
async function follow(hub: Hub, id: string, shutdown: AbortSignal): Promise<void> {
  const isThis = eq(backgroundCommands.id, id);
  const promise = () => ({ followedUntil: fromNow(hub.clock, leaseMs(hub)) });
  const [claimed] = await hub.db
    .update(backgroundCommands)
    .set({ ...promise(), followers: sql`${backgroundCommands.followers} + 1` })
    .where(and(isThis, lte(backgroundCommands.followedUntil, hub.clock.now())))
    .returning();
  if (!claimed) return;
  const thread = await getThread(hub.db, claimed.threadId);
  const site = await findCommandSite(hub, thread, id);

  async function checkIn(): Promise<void> {
    const [row] = await hub.db.update(backgroundCommands).set(promise()).where(isThis).returning();
    if (row?.isStopped || (row && row.deadline <= hub.clock.now())) await site.kill();
  }
  const tryCheckIn = () =>
    checkIn().catch((err) => hub.log.warn({ err, threadId: thread.id }, "A background command was not checked"));
  using _checking = setInterval(tryCheckIn, leaseMs(hub) / 3);
  using _listening = hub.signals.listen(thread.id, ({ type }) => type === "stop" && tryCheckIn());
  void tryCheckIn();

  const result = await site.join(claimed.deadline, shutdown);
  if (shutdown.aborted) await hub.db.update(backgroundCommands).set({ followedUntil: hub.clock.now() }).where(isThis);
  else await report(hub, id, thread, result);
}

export const backgroundJob: Job = {
  queue: BACKGROUND_QUEUE,
  concurrency: 2000,
  run: follow,
  findDue: dueRows(backgroundCommands.id, (hub) => lte(backgroundCommands.followedUntil, hub.clock.now()), {
    version: backgroundCommands.followers,
  }),
};
