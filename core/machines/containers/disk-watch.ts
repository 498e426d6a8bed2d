import { randomUUID } from "node:crypto";
import { setMaxListeners } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import pLimit from "p-limit";
import { SECOND_MS } from "../../clock.ts";
import type { DiskUse } from "../../hosts/disk-scripts.ts";
import { findOveruse, isMeasureDue, type Overuse, type Pace, pauseBeforeLook } from "../../hosts/disk-verdict.ts";
import { reportOveruse } from "../../hosts/report-overuse.ts";
import type { Hub } from "../../hub.ts";
import { shared } from "../../shared.ts";
import type { MachineDriver, MachineSpec } from "../driver.ts";
import { type DiskProbe, openDiskProbe } from "./disk-probe.ts";

const MB = 2 ** 20;
/** Each look is a process in a machine, so they are frequent only once a fast writer could soon reach the reserve. */
const PACE: Pace = { writerBytesPerMs: 2 * MB, minMs: SECOND_MS / 4, maxMs: 2 * SECOND_MS };
/** A probe is also lost when the engine restarts, or to a stray `pkill`. */
const REOPEN_DELAYS_MS = [100, 1000, 5000];
const SURVEYED_AT_ONCE = 16;

interface Watch {
  spec: MachineSpec;
  probe?: DiskProbe;
  /** Of its probe, in a row. */
  losses: number;
  lastMeasure: { free: number; at: number };
}

/** Keeps containers from using up a disk. Each machine is watched by the worker that last started or adopted it. */
export function watchDisks(hub: Hub, driver: MachineDriver): Pick<MachineDriver, "start" | "openShell"> & Disposable {
  const reserve = hub.config.ROUSE_DISK_RESERVE_MB * MB;
  const stopped = new AbortController();
  setMaxListeners(0, stopped.signal);
  const pause = (ms?: number) => delay(ms, undefined, { signal: stopped.signal, ref: false });
  const openProbe = (id: string, name?: string) => openDiskProbe(id, () => driver.openShell(id), name);
  const watches = new Map<string, Watch>();
  const reclaiming = new Map<string, Promise<unknown>>();
  const survey = shared(measureAllShort);

  async function measureIfShort(id: string): Promise<DiskUse[]> {
    const own = watches.get(id)?.probe;
    using cleanUp = new DisposableStack();
    const probe = own ?? cleanUp.use(await openProbe(id));
    return (await probe.look()).free < reserve ? [await probe.measure()] : [];
  }

  /** The running machines that are short of space, whoever watches them: they may all share one filesystem. */
  async function measureAllShort(): Promise<DiskUse[]> {
    const ids = await driver.list();
    const uses = await pLimit(SURVEYED_AT_ONCE).map(ids, (id) => measureIfShort(id).catch(() => []));
    return uses.flat();
  }

  /** It sleeps, so that the next tool call sets it up anew. That comes last: only a running one can delete files. */
  async function reclaim(probe: DiskProbe, overuse: Overuse): Promise<boolean> {
    const deleted = await probe.reclaim(overuse.bytes);
    if (deleted === undefined) return false;
    reportOveruse(hub, overuse, deleted);
    await driver.sleep(overuse.id);
    return true;
  }

  /** Whether the machine had to give space back, and is now asleep. */
  async function judge(probe: DiskProbe, { id, diskBytes }: MachineSpec): Promise<boolean> {
    const own = { ...(await probe.measure()), allowedBytes: diskBytes };
    const among = async (others: DiskUse[]) =>
      findOveruse([own, ...others.filter((use) => use.id !== id)], (await probe.look()).free, reserve);
    let overuse = await among([]);
    if (overuse?.cause === "host") overuse = await among(await survey());
    if (overuse?.id !== id) return false;
    const stopping = reclaim(probe, overuse);
    reclaiming.set(id, Promise.allSettled([stopping]));
    return stopping.finally(() => reclaiming.delete(id));
  }

  async function keepLooking(watch: Watch, probe: DiskProbe): Promise<void> {
    for (let seen = await probe.look(); seen.isWatcher; seen = await probe.look()) {
      const { free } = seen;
      const last = watch.lastMeasure;
      watch.losses = 0;
      last.free = Math.max(last.free, free);
      const isDue = isMeasureDue(free, last.free - free, performance.now() - last.at, reserve);
      if (isDue && (await judge(probe, watch.spec))) return;
      if (isDue) watch.lastMeasure = { free, at: performance.now() };
      await pause(pauseBeforeLook(free, reserve, PACE));
    }
  }

  /** Until the machine sleeps, or a later start takes it over. */
  async function run(watch: Watch): Promise<void> {
    const name = randomUUID();
    let hasClaimed = false;
    for (; watch.losses < REOPEN_DELAYS_MS.length; await pause(REOPEN_DELAYS_MS[watch.losses++])) {
      try {
        using probe = await openProbe(watch.spec.id, name);
        if (!hasClaimed) await probe.claim();
        hasClaimed = true;
        watch.probe = probe;
        return await keepLooking(watch, probe);
      } catch {
        watch.probe = undefined;
      }
    }
  }

  return {
    async openShell(id) {
      await reclaiming.get(id);
      return driver.openShell(id);
    },
    async start(spec) {
      await reclaiming.get(spec.id);
      await driver.start(spec);
      const lastMeasure = watches.get(spec.id)?.lastMeasure ?? { free: 0, at: Number.NEGATIVE_INFINITY };
      const watch = { spec, lastMeasure, losses: 0 };
      watches.set(spec.id, watch);
      run(watch)
        .catch(() => {})
        .finally(() => watches.get(spec.id) === watch && watches.delete(spec.id));
    },
    [Symbol.dispose]: () => stopped.abort(),
  };
}
