import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { MachineDriver, MachineSpec } from "../machines/driver.ts";
import { runProgram } from "../run-program.ts";
import { recordEntry } from "../threads/record-entry.ts";
import { threads } from "../threads/tables.ts";
import { wake } from "../wakes/wake.ts";
import { deleteRecentFiles, freeBytes, measureDisk } from "./disk-use.ts";
import { findOveruse, isMeasureDue, type Overuse } from "./disk-verdict.ts";
import { repeat } from "./repeat.ts";

const MB = 2 ** 20;
const LOOK_EVERY_MS = SECOND_MS / 4;

const CAUSES = { host: "was filling its host's disk", allowance: "used more disk than its size allows" };

export async function tellThreads(hub: Hub, { id, cause }: Overuse, deleted: string): Promise<void> {
  const text =
    `The machine ${CAUSES[cause]}, so its processes were ended and its largest new files deleted, ` +
    `starting with:\n${deleted.trim()}`;
  hub.log.warn({ machineId: id }, `A machine ${CAUSES[cause]}, and was stopped`);
  for (const { id: threadId } of await hub.db.select().from(threads).where(eq(threads.machineId, id))) {
    await recordEntry(hub, threadId, { type: "warning", text });
    const reaction = { mode: "context", reason: "The machine ran out of disk" } as const;
    await wake(hub, { type: "news", key: randomUUID(), target: { threadId }, source: "machine", text, reaction });
  }
}

/**
 * Keeps local machines from using up the disk that they share with each other and with the private database. A write
 * can be quicker than a look, so a ballast file holds some space that is handed to the database when the rest is gone.
 */
export function guardDisk(hub: Hub, driver: MachineDriver, data: string): Pick<MachineDriver, "start"> & Disposable {
  const reserve = hub.config.ROUSE_DISK_RESERVE_MB * MB;
  const ballast = join(data, "ballast");
  const allowances = new Map<string, MachineSpec["diskBytes"]>();
  const reclaiming = new Map<string, Promise<unknown>>();
  let lastMeasure = { free: 0, at: 0 };

  async function reclaim(overuse: Overuse): Promise<void> {
    const { id, bytes } = overuse;
    const deleting = driver.sleep(id).then(() => deleteRecentFiles(data, id, bytes));
    reclaiming.set(id, Promise.allSettled([deleting]));
    const deleted = await deleting.finally(() => reclaiming.delete(id));
    tellThreads(hub, overuse, deleted).catch((err) => hub.log.warn({ err }, "A thread was not told of its full disk"));
  }

  async function look(): Promise<void> {
    const free = await freeBytes(data);
    if (free < reserve / 2) rmSync(ballast, { force: true });
    else if (free > 2 * reserve && !existsSync(ballast))
      await runProgram(["fallocate", "--posix", "--length", String(reserve / 4), ballast]);

    lastMeasure.free = Math.max(lastMeasure.free, free);
    if (!isMeasureDue(free, lastMeasure.free - free, performance.now() - lastMeasure.at, reserve)) return;
    // The folder of a machine that another worker started is looked at too: that worker may be dead.
    const uses = [];
    for (const id of await driver.list()) {
      if (await isRunning(id)) uses.push({ ...(await measureDisk(data, id)), allowedBytes: allowances.get(id) });
      else allowances.delete(id);
    }
    const overuse = findOveruse(uses, await freeBytes(data), reserve);
    if (overuse) await reclaim(overuse);
    else lastMeasure = { free, at: performance.now() };
  }

  const isRunning = (id: string) =>
    driver.openShell(id).then(
      (shell) => Boolean(shell.destroy()),
      () => false,
    );

  const looking = repeat(hub, LOOK_EVERY_MS, "The disk could not be checked", look);
  return {
    async start(spec) {
      await reclaiming.get(spec.id);
      // One that exists may wake, so that its agent can make room.
      if (!existsSync(join(data, "machines", spec.id)) && (await freeBytes(data)) < reserve / 2) {
        const why = "The host's disk is full, and what is left is kept for the database (ROUSE_DISK_RESERVE_MB).";
        throw new Refusal("CONFLICT", why);
      }
      await driver.start(spec);
      allowances.set(spec.id, spec.diskBytes);
    },
    [Symbol.dispose]: () => looking[Symbol.dispose](),
  };
}
