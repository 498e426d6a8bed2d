import { randomInt } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { runBash, type SeenRequest } from "../apps/demo/simulators/model/simulator.ts";
import { blocksOf } from "../apps/demo/simulators/model/wire.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { runProgram } from "../core/run-program.ts";
import { type Report, sample } from "./measure.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

const ENTRIES_PER_STEP = 2;
/** Lets a new machine finish starting, which is measured elsewhere. */
const WARM_UP = runBash("true");

async function interrupt(
  rig: Rig,
  script: Parameters<Rig["writeMention"]>[1],
  begun: () => Promise<() => Promise<unknown>>,
) {
  const thread = rig.writeMention("TURN", script);
  await rig.slack.announce(thread);
  const ended = await begun();
  const message = rig.slack.write({ thread, text: "no, wait" });
  const sentAt = performance.now();
  const [, endedAt] = await Promise.all([rig.slack.announce(message), ended().then(() => performance.now())]);
  await rig.untilIdle();
  return endedAt - sentAt;
}

function interruptModelCall(rig: Rig): Promise<number> {
  const call = checkpoint({ text: "Thinking", stall: new Promise(() => {}) });
  const script = [
    WARM_UP,
    (request: SeenRequest) => (request.text.includes("no, wait") ? "Done." : call.step(request)),
  ];
  return interrupt(rig, script, async () => {
    const { closed } = await call.reached;
    return () => closed;
  });
}

function interruptCommand(rig: Rig): Promise<number> {
  const command = `sleep ${randomInt(1e8, 1e9)}`;
  return interrupt(rig, [WARM_UP, runBash(command)], async () => {
    // A local machine's processes show on the host.
    const pid = await waitFor("the command", () => runProgram(["pgrep", "-xf", command]).catch(() => ""));
    return async () => {
      while (existsSync(`/proc/${Number.parseInt(pid, 10)}`)) await delay(1);
    };
  });
}

/** Runs one turn of `steps` commands, and has `see` look at each request. */
async function runSteps(rig: Rig, steps: number, command: string, see: (request: SeenRequest) => void): Promise<void> {
  const last = checkpoint("Done.");
  const script = (request: SeenRequest) => {
    see(request);
    return request.step < steps ? runBash(command) : last.step(request);
  };
  await rig.slack.announce(rig.writeMention("TURN", script));
  await last.reached;
  await rig.untilIdle();
}

/** For each step, the time from the model's answer to the arrival of the next call. */
async function stepGaps(rig: Rig, steps: number): Promise<number[]> {
  const gaps: number[] = [];
  let answeredAt = 0;
  await runSteps(rig, steps, "true", () => {
    gaps.push((rig.model.faults.calls.at(-1)?.at ?? 0) - answeredAt);
    answeredAt = performance.now();
  });
  return gaps.slice(1);
}

/** A provider's cache serves the whole of the last prompt, if this one begins with it. */
async function cacheableShare(rig: Rig, steps: number): Promise<number> {
  let [previous, served, total] = ["", 0, 0];
  await runSteps(rig, steps, "seq 200", ({ body: { tools = [], system = [], messages } }) => {
    const parts = [...tools, ...system, ...messages.flatMap(({ content }) => blocksOf(content))];
    const prompt = parts.map((part) => JSON.stringify({ ...part, cache_control: undefined })).join();
    if (prompt.startsWith(previous)) served += previous.length;
    total += prompt.length;
    previous = prompt;
  });
  return (100 * served) / total;
}

/** How soon the agent obeys, and what a step costs. */
export async function run(report: Report): Promise<void> {
  // The simulated model has no cache, so a long turn would otherwise meet the runaway guard.
  await using rig = await startRig({ ROUSE_GUARD_DOLLARS: "1000" });
  await rig.project("TURN", { "README.md": "# Bench\n" });
  const count = report.size(20, 3);
  for (const [what, measure] of [
    ["model call", interruptModelCall],
    ["command", interruptCommand],
  ] as const) {
    const samples = await sample(count, () => measure(rig));
    report.add({ name: `Interrupt to the ${what} ending`, unit: "ms", samples, target: { atMost: 50 } });
  }

  const longest = report.size(1000, 100);
  const long = await stepGaps(rig, longest / ENTRIES_PER_STEP + count);
  // The short turn comes second, so that both find the hub's code equally warm.
  const short = await stepGaps(rig, 10 / ENTRIES_PER_STEP + count);
  for (const [entries, gaps] of [
    [10, short],
    [longest, long],
  ] as const) {
    const name = `The hub's share of a step, from ${entries.toLocaleString("en")} entries on`;
    report.add({ name, unit: "ms", samples: gaps.slice(-count), target: { atMost: 25 } });
  }
  report.add({
    name: "Input that a cache can serve, over 50 steps",
    unit: "%",
    samples: [await cacheableShare(rig, 50)],
    target: { atLeast: 95 },
  });
}
