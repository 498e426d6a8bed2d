import { and, eq, inArray } from "drizzle-orm";
import type { Transaction } from "../store/database.ts";
import { waits } from "../threads/tables.ts";
import { backgroundCommands, timers } from "./tables.ts";

/** Drops a locked thread's timers, and has its background commands ended. Says whether it was waiting on any. */
export async function clearWaiting(tx: Transaction, threadId: string): Promise<boolean> {
  await tx.delete(timers).where(eq(timers.threadId, threadId));
  await tx.update(backgroundCommands).set({ isStopped: true }).where(eq(backgroundCommands.threadId, threadId));
  return (
    (await tx.delete(waits).where(and(eq(waits.threadId, threadId), inArray(waits.kind, ["timer", "command"])))).count >
    0
  );
}
