// `npm run soak -- MINUTES`: a steady mix of work, and what the hub holds on to meanwhile.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { callTool, runBash } from "../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { MINUTE_MS } from "../core/clock.ts";
import { openDatabase } from "./seed.ts";
import { startRig } from "./spine-rig.ts";

const ROUND_MS = 6000;
const READINGS = 6;
const minutes = Number(process.argv[2] ?? 30);

await using rig = await startRig({ ROUSE_MACHINE_IDLE_SECONDS: "2" });
await using sql = openDatabase(rig);
await rig.project("SOAK", { "README.md": "# Soak\n" });
rig.model.script("a part of the soak", [runBash("echo helped")]);

/** A mention, a steer, a pull request, a subagent, a timer, a background command, and what a sidebar would ask. */
async function round(number: number): Promise<void> {
  const waits = [
    callTool("start_subagent", { prompt: "a part of the soak" }),
    callTool("set_timer", { seconds: 1, note: "again" }),
    callTool("bash", { command: "sleep 1", background: true }),
  ];
  const mention = rig.writeMention("SOAK", [
    runBash(`git switch -qc soak-${number} && seq 5000 | tee out.txt && git add . && git commit -qm Soak`),
    number % 10 === 0 ? callTool("open_pull_request", { title: "Soak", body: "" }) : runBash("git fetch"),
    waits[number % waits.length] ?? "Done.",
  ]);
  await rig.slack.announce(mention);
  await rig.slack.say({ thread: mention, text: "!steer carry on" });
  await waitFor("a reply", () => rig.slack.replies(mention)[0], 5 * MINUTE_MS);
  await rig.call("threads.list", {});
}

function countProcessesUnder(folder: string): number {
  return readdirSync("/proc").filter((pid) => {
    try {
      return readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  }).length;
}

/** Taken once all turns have ended and all machines sleep. */
async function read(rounds: number): Promise<object> {
  const isQuiet = async () =>
    (await sql`select from machines where is_awake union all select from threads where is_due`).length === 0;
  await waitFor("quiet", isQuiet, 5 * MINUTE_MS);
  await rig.untilIdle();
  const own = `/proc/${rig.hub.child.pid}`;
  return {
    rounds,
    memoryMb: Math.round(Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`${own}/status`, "utf8"))?.[1]) / 1024),
    openFiles: readdirSync(`${own}/fd`).length,
    connections: (await sql`select from pg_stat_activity where backend_type = 'client backend'`).length,
    mounts: readFileSync("/proc/mounts", "utf8").split(rig.folder).length - 1,
    machineProcesses: countProcessesUnder(`${rig.folder}/data/machines`),
  };
}

const began = performance.now();
for (let reading = 1, rounds = 0; reading <= READINGS; reading++) {
  const minute = (minutes * reading) / READINGS;
  while (performance.now() - began < minute * MINUTE_MS) await Promise.all([round(rounds++), delay(ROUND_MS)]);
  console.log(JSON.stringify({ minute, ...(await read(rounds)) }));
}
console.log(
  `Errors in the hub's log: ${rig.hub.printed.stderr.split("\n").filter(Boolean).length}\n${rig.hub.printed.stderr.slice(0, 2000)}`,
);
