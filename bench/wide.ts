import { launchBrowser } from "../test/support/browser.ts";
import type { Report } from "./measure.ts";
import type { Population } from "./seed.ts";
import { ON_RUNNING_HUB, ON_STOPPED_HUB, timeCommands, timeDemo, untimedCommands } from "./wide-commands.ts";
import { startWideHub, type Timings } from "./wide-hub.ts";
import { timeOperations, untimedOperations } from "./wide-operations.ts";
import { timePages, timePlayground, untimedPages } from "./wide-pages.ts";

const SMALL: Population = { projects: 2, threads: 200, entriesPerThread: 50 };
const LARGE: Population = { projects: 200, threads: 100_000, entriesPerThread: 50 };

async function* timeEverything(report: Report, population: Population): Timings {
  await using browser = await launchBrowser();
  await using hub = await startWideHub(population);
  const [few, many] = [report.size(3, 1), report.size(15, 1)];
  yield* timePages(hub, browser, few);
  yield* timeOperations(hub, few, many);
  yield* timeCommands(hub, ON_RUNNING_HUB, few);
  await hub.sql.end();
  await hub.hub.stop();
  yield* timeCommands(hub, ON_STOPPED_HUB, few);
}

/** Every page, operation and command on a large hub, each beside itself on a small one. */
export async function run(report: Report): Promise<void> {
  const untimed = [...untimedPages(), ...untimedOperations(), ...(await untimedCommands())];
  if (untimed.length > 0)
    throw new Error(`Add these to wide-pages.ts, wide-calls.ts or wide-commands.ts: ${untimed.join(", ")}`);

  const small = new Map(await Array.fromAsync(timeEverything(report, SMALL)));
  for await (const [name, samples] of timeEverything(report, report.size(LARGE, { ...LARGE, threads: 2000 })))
    report.add({ name, unit: "ms", samples, peer: { name: "small hub", samples: small.get(name) ?? [] } });
  const playground = await timePlayground(report.size(3, 1));
  report.add({ name: "The page /playground, on a hub of its own", unit: "ms", samples: playground });
  report.add({ name: "rouse demo, on a hub of its own", unit: "ms", samples: [await timeDemo()] });
}
