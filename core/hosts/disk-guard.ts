import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { SECOND_MS } from "../clock.ts";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import type { MachineDriver, MachineSpec } from "../machines/driver.ts";
import { reserveBytes, tendBallast } from "./ballast.ts";
import { deleteRecentFiles, freeBytes, measureRunningMachines } from "./disk-use.ts";
import {
  findOveruse,
  isFilling,
  MEASURE_AFTER_RESERVES,
  type Overuse,
  type Pace,
  pauseBeforeLook,
} from "./disk-verdict.ts";
import { whilePaused } from "./pause-machines.ts";
import { reportOveruse } from "./report-overuse.ts";

const PACE: Pace = { writerBytesPerMs: 4 * 2 ** 20, minMs: 25, maxMs: SECOND_MS };

/**
 * Keeps local machines from using up the disk that they share with each other and with the private database. Finding
 * the culprit takes longer than using up the reserve, so all are paused first. In case even that comes too late, a
 * ballast file holds some space that is then handed to the database.
 */
export function guardDisk(hub: Hub, driver: MachineDriver, data: string): Pick<MachineDriver, "start"> & Disposable {
  const reserve = reserveBytes(hub.config);
  const allowances = new Map<string, MachineSpec["diskBytes"]>();
  const reclaiming = new Map<string, Promise<unknown>>();
  /** The most that has been free since each check last ran. */
  const mostFree = { host: 0, allowances: 0 };
  let isCheckingAllowances = false;
  let lookInMs = PACE.maxMs;
  const complain = (err: unknown) => hub.log.warn({ err }, "The disk could not be checked");

  async function reclaim(overuse: Overuse | undefined): Promise<void> {
    if (!overuse || reclaiming.has(overuse.id)) return;
    const { id, bytes } = overuse;
    const deleting = driver.sleep(id).then(() => deleteRecentFiles(data, id, bytes));
    reclaiming.set(id, Promise.allSettled([deleting]));
    const deleted = await deleting.finally(() => reclaiming.delete(id));
    reportOveruse(hub, overuse, deleted);
  }

  async function relieveHost(): Promise<void> {
    const free = freeBytes(data);
    // Another worker may have been first.
    if (free >= reserve) return;
    await tendBallast(data, free, reserve);
    await reclaim(findOveruse(await measureRunningMachines(data), free, reserve));
  }

  async function checkAllowances(): Promise<void> {
    isCheckingAllowances = true;
    const uses = await measureRunningMachines(data).finally(() => {
      isCheckingAllowances = false;
    });
    const sized = uses.map((use) => ({ ...use, allowedBytes: allowances.get(use.id) }));
    for (const id of allowances.keys()) if (!existsSync(join(data, "machines", id))) allowances.delete(id);
    await reclaim(findOveruse(sized, Number.POSITIVE_INFINITY, reserve));
  }

  async function look(): Promise<void> {
    const free = freeBytes(data);
    mostFree.host = Math.max(mostFree.host, free);
    mostFree.allowances = Math.max(mostFree.allowances, free);
    lookInMs = pauseBeforeLook(free, reserve, PACE);
    if (isFilling(free, mostFree.host - free, reserve)) {
      mostFree.host = free;
      return whilePaused(data, relieveHost);
    }
    if (!isCheckingAllowances && mostFree.allowances - free >= MEASURE_AFTER_RESERVES * reserve) {
      mostFree.allowances = free;
      // Not awaited: the looks must go on meanwhile.
      checkAllowances().catch(complain);
    }
    await tendBallast(data, free, reserve);
  }

  const stopped = new AbortController();
  void (async () => {
    while (!stopped.signal.aborted) {
      await look().catch(complain);
      await delay(lookInMs, undefined, { ref: false });
    }
  })();

  return {
    async start(spec) {
      await reclaiming.get(spec.id);
      // One that exists may wake, so that its agent can make room.
      if (!existsSync(join(data, "machines", spec.id)) && freeBytes(data) < reserve / 2) {
        const why = "The host's disk is full, and what is left is kept for the database (ROUSE_DISK_RESERVE_MB).";
        throw new Refusal("CONFLICT", why);
      }
      await driver.start(spec);
      allowances.set(spec.id, spec.diskBytes);
    },
    [Symbol.dispose]: () => stopped.abort(),
  };
}
