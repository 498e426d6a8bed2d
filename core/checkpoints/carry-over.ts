import { eq } from "drizzle-orm";
import type { Transaction } from "../store/database.ts";
import { findRepositoriesOn } from "./repositories-on.ts";
import { checkpoints } from "./tables.ts";

/** For a disk that is gone. Its checkouts that have no checkpoint get a row too, so that the agent is told. */
export async function noteDiskGone(tx: Transaction, machineId: string): Promise<void> {
  const rows = (await findRepositoriesOn(tx, machineId)).map(({ name }) => ({ machineId, repository: name }));
  if (rows.length > 0) await tx.insert(checkpoints).values(rows).onConflictDoNothing();
}

/** Hands a lost machine's checkpoints to its threads' new one. */
export async function carryCheckpointsOver(
  tx: Transaction,
  lostId: string,
  machineId: string,
  wasMade: boolean,
): Promise<void> {
  await tx.update(checkpoints).set({ machineId }).where(eq(checkpoints.machineId, lostId));
  if (wasMade) await noteDiskGone(tx, machineId);
}
