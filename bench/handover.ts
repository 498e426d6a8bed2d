import { randomBytes, randomInt } from "node:crypto";
import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { runBash, type SeenRequest } from "../apps/demo/simulators/model/simulator.ts";
import { SECOND_MS } from "../core/clock.ts";
import type { Environment } from "../core/config.ts";
import { shareStores, wipeHost } from "../test/ops/hosts-support.ts";
import { startHubProcess } from "../test/support/hub-process.ts";
import { type Report, sample } from "./measure.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

/** Long enough for the other worker to slow its sweeps down, which is the worse case. */
const RESTING_MS = 16 * SECOND_MS;

/** The renewals of a lease, a host's reports and a resting worker's sweeps all repeat within this time. */
const LONGEST_RHYTHM_MS = 4 * SECOND_MS;
const TARGET = { atMost: 15 };

interface Takeover {
  ending: "kill" | "stop";
  /** The settings of the worker that ends, and of the one that takes over. */
  from: Environment;
  to: Environment;
}

/**
 * Ends a worker in the middle of a model call. Counts the seconds until another makes that call again, and until the
 * model has the output of the command that it then asks for.
 */
async function timeTakeover(rig: Rig, { ending, from, to }: Takeover): Promise<{ call: number; output: number }> {
  await using workers = new AsyncDisposableStack();
  const startWorker = async (env: Environment) =>
    workers.adopt(await startHubProcess(env, "worker"), ({ stop }) => stop());
  const first = await startWorker(from);
  const stalled = checkpoint({ text: "Thinking", stall: new Promise(() => {}) });
  const [again, last] = [checkpoint(runBash("cat README.md")), checkpoint("Done.")];
  let calls = 0;
  const step = (request: SeenRequest) => (calls++ === 0 ? stalled : again).step(request);
  await rig.slack.announce(rig.writeMention("OVER", [runBash("echo edit >>README.md"), step, last.step]));
  await stalled.reached;
  await startWorker(to);
  await delay((ending === "kill" ? RESTING_MS : 0) + randomInt(LONGEST_RHYTHM_MS));
  if (calls > 1) throw new Error("The turn moved before its worker was ended.");
  const endedAt = performance.now();
  const [call, output] = await Promise.all([again.reached, last.reached, first[ending]()]);
  if (!output.latest.includes("# Bench")) throw new Error(`The command failed: ${output.latest}`);
  await rig.untilIdle();
  return { call: (call.at - endedAt) / SECOND_MS, output: (output.at - endedAt) / SECOND_MS };
}

/** The worker that is killed is the only one of its host, so the thread needs a new machine. */
async function timeLostHost(rig: Rig, shared: Environment) {
  const data = await mkdtemp(join(rig.folder, "host-"));
  const takeover = timeTakeover(rig, { ending: "kill", from: { ...shared, ROUSE_DATA: data }, to: shared });
  return takeover.finally(() => wipeHost(data));
}

/** How long a turn stands still when its worker goes. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig({ ROUSE_SECRET_KEY: randomBytes(32).toString("hex") }, "web");
  await rig.project("OVER", { "README.md": "# Bench\n" });
  const count = report.size(5, 1);
  const onOneHost = (ending: Takeover["ending"]) =>
    sample(count, async () => (await timeTakeover(rig, { ending, from: rig.env, to: rig.env })).call, 0);
  const killed = await onOneHost("kill");
  const name = "A worker's SIGKILL to its turn's next model call";
  report.add({ name, unit: "s", samples: killed, target: TARGET });
  report.add({ name: "The slowest of those", unit: "s", samples: [Math.max(...killed)], target: TARGET });
  const stopped = await onOneHost("stop");
  report.add({ name: "A worker's SIGTERM to its turn's next model call", unit: "s", samples: stopped });

  const stores = await shareStores(rig.env.ROUSE_DATA);
  const shared = { ...rig.env, ...stores, ROUSE_OBJECT_STORE: join(rig.folder, "shared") };
  const lost = [];
  while (lost.length < count) lost.push(await timeLostHost(rig, shared));
  const [calls, outputs] = [lost.map(({ call }) => call), lost.map(({ output }) => output)];
  report.add({ name: "A host's loss to its turn's next model call", unit: "s", samples: calls, target: TARGET });
  report.add({ name: "A host's loss to a command's output, on a new machine", unit: "s", samples: outputs });
  report.add({ name: "The slowest of those outputs", unit: "s", samples: [Math.max(...outputs)], target: TARGET });
}
