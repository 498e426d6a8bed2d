import { eq } from "drizzle-orm";
import type { Hub } from "../hub.ts";
import { threads } from "../threads/tables.ts";
import { findRepositoriesOn } from "./repositories-on.ts";
import { saveCheckpoint } from "./save-checkpoint.ts";

/** Saves what a machine's processes have written since its last turn. */
export async function saveBeforeSleep(hub: Hub, machineId: string): Promise<void> {
  for (const repository of await findRepositoriesOn(hub.db, machineId, eq(threads.trust, "ordinary"))) {
    await saveCheckpoint(hub, machineId, repository).catch((err) =>
      hub.log.warn({ err, machineId }, "A checkpoint failed"),
    );
  }
}
