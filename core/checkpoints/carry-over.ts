import { eq } from "drizzle-orm";
import { projects } from "../projects/tables.ts";
import { only, type Transaction } from "../store/database.ts";
import type { Thread } from "../threads/tables.ts";
import { checkpoints } from "./tables.ts";

/** Hands a lost machine's checkpoints to the thread's new one. Checkouts with none get a row too, so the agent is told. */
export async function carryCheckpointsOver(
  tx: Transaction,
  lostId: string,
  thread: Thread,
  wasMade: boolean,
): Promise<void> {
  const { machineId, projectId } = thread;
  await tx.update(checkpoints).set({ machineId }).where(eq(checkpoints.machineId, lostId));
  const { repositories } = only(await tx.select().from(projects).where(eq(projects.id, projectId)));
  const rows = repositories.map(({ name }) => ({ machineId, repository: name }));
  if (wasMade && rows.length > 0) await tx.insert(checkpoints).values(rows).onConflictDoNothing();
}
