import { runRouse } from "../test/support/hub-process.ts";
import { type Report, sample, time } from "./measure.ts";
import { type Population, seed } from "./seed.ts";
import { type Rig, startRig } from "./spine-rig.ts";

const SMALL: Population = { projects: 2, threads: 200, entriesPerThread: 50 };
const LARGE: Population = { projects: 200, threads: 100_000, entriesPerThread: 50 };

// The first thread is in the second project.
const thread = { threadId: "S2-1" };
const project = { projectId: "S2" };

const CALLS: [operation: string, input?: object][] = [
  ["users.me"],
  ["users.list"],
  ["projects.list"],
  ["threads.list"],
  ["threads.list", project],
  ["threads.list", { mine: true, archived: false }],
  ["threads.list", { archived: true }],
  ["threads.list", { needsPerson: true }],
  ["threads.list", { search: "checkout" }],
  ["threads.list", { search: "c4ca4238a0b923820dcc509a6f75849b" }],
  ["threads.inspect", thread],
  ["threads.events", thread],
  ["messages.list", thread],
  ["pullRequests.list", thread],
  ["confirmations.list", thread],
  ["deliveries.list"],
  ["deliveries.list", thread],
  ["environments.inspect", project],
  ["environments.history", project],
  ["variables.list", project],
  ["snapshots.inspect", project],
  ["images.inspect", project],
  ["automations.list", project],
  ["mcp.list", project],
  ["drive.list"],
  ["settings.inspect"],
  ["connect.inspect"],
  ["audit.list"],
  ["usage.report"],
  ["caps.set", { scope: "org", dollars: 1e6 }],
  ["caps.list"],
  ["variables.set", { ...project, name: "API_KEY", value: "a-value-for-the-benchmark" }],
  ["projects.configure", { ...project, name: "Renamed" }],
  ["threads.archive", { threadId: "S1-200" }],
  ["threads.fork", thread],
  ["threads.continue", { ...thread, text: "One more thing." }],
  ["threads.dispatch", { ...project, text: "A new task." }],
];

const COMMANDS = [
  ["threads", "list"],
  ["threads", "show", "S2-1"],
];

async function timeAll(rig: Rig, count: number): Promise<Map<string, number[]>> {
  const times = new Map<string, number[]>();
  for (const args of COMMANDS) {
    const run = async () => {
      const { code, stderr } = await runRouse(args, rig.env);
      if (code !== 0) throw new Error(stderr);
    };
    times.set(`rouse ${args.join(" ")}`, await sample(5, () => time(run)));
  }
  for (const [operation, input = {}] of CALLS) {
    const name = `${operation} ${Object.entries(input)
      .map(([field, value]) => (field === "search" ? `search=${value.slice(0, 8)}` : field))
      .join(", ")}`.trim();
    // Past five runs, PostgreSQL may switch to a plan that ignores the parameters.
    times.set(name, await sample(count, () => time(() => rig.call(operation, input)), count));
  }
  return times;
}

/** The operations on a large hub, each beside itself on a small one. */
export async function run(report: Report): Promise<void> {
  const measure = async (population: Population) => {
    await using rig = await startRig();
    await seed(rig, population);
    return await timeAll(rig, report.size(20, 2));
  };
  const small = await measure(SMALL);
  for (const [name, samples] of await measure(report.size(LARGE, { ...LARGE, threads: 2000 }))) {
    report.add({ name, unit: "ms", samples, peer: { name: "small hub", samples: small.get(name) ?? [] } });
  }
}
