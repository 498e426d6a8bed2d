import { randomInt } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import { runBash, type SeenRequest } from "../apps/demo/simulators/model/simulator.ts";
import { SECOND_MS } from "../core/clock.ts";
import { readConfig } from "../core/config.ts";
import { startHubProcess } from "../test/support/hub-process.ts";
import { type Report, sample } from "./measure.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

/** Long enough for the other worker to slow its sweeps down, which is the worse case. */
const RESTING_MS = 16 * SECOND_MS;

const startWorker = (rig: Rig) => startHubProcess(rig.env, "worker");

/** Ends a worker in the middle of a model call, and counts the seconds until another makes that call again. */
async function timeTakeover(rig: Rig, ending: "kill" | "stop"): Promise<number> {
  await using workers = new AsyncDisposableStack();
  const first = workers.adopt(await startWorker(rig), ({ stop }) => stop());
  const [stalled, again] = [checkpoint({ text: "Thinking", stall: new Promise(() => {}) }), checkpoint("Done.")];
  let calls = 0;
  const step = (request: SeenRequest) => (calls++ === 0 ? stalled : again).step(request);
  await rig.slack.announce(rig.writeMention("OVER", [runBash("echo edit >>README.md"), step]));
  await stalled.reached;
  workers.adopt(await startWorker(rig), ({ stop }) => stop());
  // The wait depends on how lately the lease was renewed, so the end comes anywhere between two renewals.
  const renewalMs = Math.ceil((readConfig(rig.env).ROUSE_LEASE_SECONDS * SECOND_MS) / 3);
  await delay((ending === "kill" ? RESTING_MS : 0) + randomInt(renewalMs));
  if (calls > 1) throw new Error("The turn moved before its worker was ended.");
  const endedAt = performance.now();
  const [{ at }] = await Promise.all([again.reached, first[ending]()]);
  await rig.untilIdle();
  return (at - endedAt) / SECOND_MS;
}

/** How long a turn stands still when its worker goes. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig({}, "web");
  await rig.project("OVER", { "README.md": "# Bench\n" });
  const count = report.size(5, 1);
  const killed = await sample(count, () => timeTakeover(rig, "kill"), 0);
  const name = "A worker's SIGKILL to its turn's next model call";
  report.add({ name, unit: "s", samples: killed, target: { atMost: 15 } });
  report.add({ name: "The slowest of those", unit: "s", samples: [Math.max(...killed)], target: { atMost: 15 } });
  const stopped = await sample(count, () => timeTakeover(rig, "stop"), 0);
  report.add({ name: "A worker's SIGTERM to its turn's next model call", unit: "s", samples: stopped });
}
