import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { type Report, sample, time } from "./measure.ts";
import { openDatabase, seed } from "./seed.ts";
import { type Rig, startRig } from "./spine-rig.ts";

const TICKS_PER_SECOND = 100;

/** The hub and its private stores, each with its children, and the processor time that they have used. */
export function processesOf(rig: Rig): { count: number; cpuSeconds: number } {
  const pidIn = (path: string) => Number.parseInt(readFileSync(join(rig.folder, "data", path), "utf8"), 10);
  const roots = [rig.hub.child.pid, pidIn("postgres/data/postmaster.pid"), pidIn("redis/pid")];
  const all = readdirSync("/proc").flatMap((name) => {
    try {
      const fields =
        readFileSync(`/proc/${Number(name)}/stat`, "utf8")
          .split(") ")[1]
          ?.split(" ")
          .map(Number) ?? [];
      return [
        { pid: Number(name), parent: fields[1], ticks: fields.slice(11, 15).reduce((sum, ticks) => sum + ticks, 0) },
      ];
    } catch {
      return [];
    }
  });
  const own = all.filter(({ pid, parent }) => roots.includes(pid) || roots.includes(parent));
  return {
    count: own.filter(({ parent }) => parent === rig.hub.child.pid).length,
    cpuSeconds: own.reduce((sum, { ticks }) => sum + ticks, 0) / TICKS_PER_SECOND,
  };
}

async function measureForks(report: Report): Promise<void> {
  const forkTimes = async (entriesPerThread: number) => {
    await using rig = await startRig();
    await seed(rig, { projects: 1, threads: 1, entriesPerThread });
    return await sample(report.size(50, 3), () => time(() => rig.call("threads.fork", { threadId: "S1-1" })), 10);
  };
  const peer = { name: "a fork of 5 entries", samples: await forkTimes(5) };
  report.add({
    name: "threads.fork of 5,000 entries",
    unit: "ms",
    samples: await forkTimes(5000),
    peer,
    target: { timesPeer: 0.7 },
  });
}

async function measureWaiting(report: Report): Promise<void> {
  await using rig = await startRig();
  const threads = report.size(10_000, 100);
  const before = processesOf(rig).count;
  await seed(rig, { projects: 10, threads, entriesPerThread: 5 });
  {
    await using sql = openDatabase(rig);
    await sql`insert into timers (id, thread_id, note, due_at) select code, id, 'later', now() + interval '1 day' from threads`;
    await sql`insert into waits (thread_id, kind, key, label) select id, 'timer', code, 'Waiting on a timer' from threads`;
    await sql`vacuum analyze`;
  }
  // A new process is still compiling its code.
  await delay(report.size(30_000, 1000));
  const windowMs = report.size(20_000, 1000);
  const share = async () => {
    const { cpuSeconds } = processesOf(rig);
    await delay(windowMs);
    return ((processesOf(rig).cpuSeconds - cpuSeconds) / (windowMs / 1000)) * 100;
  };
  const name = `${threads.toLocaleString("en")} waiting threads`;
  report.add({
    name: `${name}: share of a core, stores included`,
    unit: "%",
    samples: await sample(3, share, 0),
    target: { atMost: 1 },
  });
  report.add({
    name: `${name}: processes added`,
    unit: "count",
    samples: [processesOf(rig).count - before],
    target: { atMost: 0 },
  });
}

export async function run(report: Report): Promise<void> {
  await measureForks(report);
  await measureWaiting(report);
}
