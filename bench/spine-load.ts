import { readFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { runBash, type SeenRequest } from "../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import type { Report } from "./measure.ts";
import { startRig } from "./spine-rig.ts";

const MODEL_MS = 2000;

/** Many turns at once, each with its own machine, under a model that takes 2 s a step. */
export async function run(report: Report): Promise<void> {
  const turns = report.size(500, 10);
  const steps = report.size(3, 2);
  await using rig = await startRig({ ROUSE_MAX_TURNS: String(turns) });
  await rig.project("LOAD");
  const gaps: number[] = [];
  let [running, finished] = [0, 0];

  // Every turn goes on until all have run a command, and only the steps from then on are measured.
  function script() {
    let [answeredAt, measured] = [0, 0];
    return async ({ at, step, latest }: SeenRequest) => {
      if (step === 1 && latest.includes("Exit code 0")) running++;
      if (running === turns && step > 1 && measured++ < steps) gaps.push(at - answeredAt);
      if (measured === steps) finished++;
      await delay(MODEL_MS);
      answeredAt = performance.now();
      return finished < turns ? runBash("true") : "Done.";
    };
  }
  await Promise.all(Array.from({ length: turns }, () => rig.slack.announce(rig.writeMention("LOAD", script()))));
  await waitFor(`${turns} turns to run together`, () => finished >= turns, 900_000);
  await rig.untilIdle();

  const peakKilobytes = Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${rig.hub.child.pid}/status`, "utf8"))?.[1]);
  report.add({ name: "Turns in progress at once", unit: "count", samples: [running], target: { atLeast: turns } });
  report.add({ name: `The hub's share of a step, with ${turns} turns at once`, unit: "ms", samples: gaps });
  report.add({
    name: `The hub's peak memory, with ${turns} turns at once`,
    unit: "MB",
    samples: [(peakKilobytes * 1024) / 1e6],
    target: { atMost: 1000 },
  });
}
