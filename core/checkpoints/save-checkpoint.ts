import { and, eq, lte, sql } from "drizzle-orm";
import { MINUTE_MS } from "../clock.ts";
import type { Hub } from "../hub.ts";
import { scriptOutput } from "../machines/shell.ts";
import type { Repository } from "../projects/tables.ts";
import { threads } from "../threads/tables.ts";
import { checkpointScript } from "./scripts.ts";
import { putSealed } from "./sealed-objects.ts";
import { checkpoints, UNTOUCHED } from "./tables.ts";

const MAX_CHECKPOINT_BYTES = 100 * 2 ** 20;
/** An untracked file this large is taken for a download or a build's output. */
const MAX_UNTRACKED_BYTES = 20 * 2 ** 20;
const FINGERPRINT = new RegExp(`^([0-9a-f]{40,64}|${UNTOUCHED})$`);
const TIMEOUT_MS = 2 * MINUTE_MS;

const isRowOf = (machineId: string, { name }: Repository) =>
  and(eq(checkpoints.machineId, machineId), eq(checkpoints.repository, name));

async function save(hub: Hub, machineId: string, repository: Repository, savedAt: Date): Promise<void> {
  const isThis = isRowOf(machineId, repository);
  const [last] = await hub.db.select().from(checkpoints).where(isThis);
  const script = checkpointScript("save", repository, {
    has_checkpoint: last ? "yes" : "",
    known: last?.fingerprint ?? "",
    base: repository.baseBranch ?? "",
    max_file_bytes: String(MAX_UNTRACKED_BYTES),
  });
  const limits = { maxBytes: MAX_CHECKPOINT_BYTES, signal: AbortSignal.timeout(TIMEOUT_MS) };
  // Not a turn's way in, which would wake a machine that has been put to sleep.
  const output = await scriptOutput(() => hub.machines.openShell(machineId), script, limits);
  const fingerprint = output.toString("latin1", 0, output.indexOf("\n"));
  if (!fingerprint || fingerprint === last?.fingerprint) return;
  if (!FINGERPRINT.test(fingerprint)) throw new Error("The machine's answer has no fingerprint");

  const stored =
    fingerprint === UNTOUCHED
      ? { objectKey: null, sealedKey: null }
      : await putSealed(hub, output.subarray(fingerprint.length + 1));
  const unwantedKey = await hub.db.transaction(async (tx) => {
    // If this host has been given up, its threads have another machine, and nothing would ever read or replace the row.
    await tx.execute(sql`insert into ${checkpoints} (machine_id, repository)
      select ${threads.machineId}, ${repository.name} from ${threads} where ${threads.machineId} = ${machineId}
      limit 1 for share on conflict do nothing`);
    const [current] = await tx.select().from(checkpoints).where(isThis).for("update");
    // Threads share machines, and a slow save must not replace a later one.
    if (!current || (current.savedAt && current.savedAt > savedAt)) return stored.objectKey;
    await tx
      .update(checkpoints)
      .set({ ...stored, fingerprint, savedAt })
      .where(isThis);
    return current.objectKey;
  });
  if (unwantedKey) await hub.objects.remove(unwantedKey);
}

/** Stores a checkout's branches, stashes and edits, unless they are as they were last time. A failure is recorded. */
export async function saveCheckpoint(hub: Hub, machineId: string, repository: Repository): Promise<void> {
  const now = hub.clock.now();
  try {
    await save(hub, machineId, repository, now);
  } catch (error) {
    const isEarlier = and(isRowOf(machineId, repository), lte(checkpoints.savedAt, now));
    await hub.db.update(checkpoints).set({ fingerprint: null }).where(isEarlier);
    throw error;
  }
}
