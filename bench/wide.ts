import type { Browser } from "playwright-core";
import { operations } from "../apps/api/operations.ts";
import { PROJECT_PAGES, projectPath, SETTINGS_PAGES } from "../apps/web/shell/places.ts";
import { followSignInLink, launchBrowser, openPage } from "../test/support/browser.ts";
import { runRouse } from "../test/support/hub-process.ts";
import { type Report, sample, time } from "./measure.ts";
import { openDatabase, type Population, seed } from "./seed.ts";
import { type Rig, startRig } from "./spine-rig.ts";
import { BUSY_THREAD, CALLS, COMMANDS } from "./wide-calls.ts";

const SMALL: Population = { projects: 2, threads: 200, entriesPerThread: 50 };
const LARGE: Population = { projects: 200, threads: 100_000, entriesPerThread: 50 };

const PAGES = [
  "/",
  "/threads/S2-1",
  "/settings/new-project",
  ...Object.keys(SETTINGS_PAGES).map((name) => `/settings/${name}`),
  ...Object.keys(PROJECT_PAGES).map((name) => projectPath("S2", name)),
];

type Timings = AsyncGenerator<[name: string, samples: number[]]>;

/** Runs in the page: the time, since the navigation began, of the first frame with nothing left loading. */
function timeOfLoaded(): Promise<number> {
  return new Promise((resolve) => {
    const look = () => {
      const isLoaded = document.querySelector("main h1") && !document.querySelector("[aria-label=Loading]");
      if (isLoaded) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    look();
  });
}

async function* timePages(rig: Rig, browser: Browser, count: number): Timings {
  await using page = await openPage(browser);
  await followSignInLink(page, rig.hub.url + (await rig.call<{ path: string }>("users.signInLink", {})).path);
  for (const path of PAGES) {
    const load = () => page.goto(rig.hub.url + path, { waitUntil: "commit" }).then(() => page.evaluate(timeOfLoaded));
    yield [`The page ${path}`, await sample(count, load)];
  }
}

async function* timeCommands(rig: Rig, count: number): Timings {
  for (const args of COMMANDS) {
    const run = async () => {
      const { code, stderr } = await runRouse(args, rig.env);
      if (code !== 0) throw new Error(stderr);
    };
    yield [`rouse ${args.slice(0, 2).join(" ")}`, await sample(count, () => time(run))];
  }
}

async function* timeOperations(rig: Rig, count: number): Timings {
  for (const [operation, input = {}, remark] of CALLS) {
    const call = async () => {
      const given = typeof input === "function" ? await input(rig.call) : input;
      return time(() => rig.call(operation, given));
    };
    // Past five runs, PostgreSQL may switch to a plan that ignores the parameters.
    yield [[operation, remark ?? []].flat().join(", "), await sample(count, call, count)];
  }
}

/** Pages, commands and operations on a large hub, each beside itself on a small one. */
export async function run(report: Report): Promise<void> {
  await using browser = await launchBrowser();
  async function measure(population: Population): Promise<Map<string, number[]>> {
    await using rig = await startRig();
    await seed(rig, population);
    await using sql = openDatabase(rig);
    await sql`update threads set open_turn = 1, lease_until = now() + interval '1 day' where code = ${BUSY_THREAD}`;
    const [few, many] = [report.size(5, 1), report.size(15, 1)];
    const times = new Map<string, number[]>();
    for (const timings of [timePages(rig, browser, few), timeCommands(rig, few), timeOperations(rig, many)])
      for await (const [name, samples] of timings) times.set(name, samples);
    return times;
  }

  const untimed = new Set(Object.keys(operations)).difference(new Set(CALLS.map(([operation]) => operation)));
  console.error(`  Not timed here: ${[...untimed].join(", ")}`);
  const small = await measure(SMALL);
  for (const [name, samples] of await measure(report.size(LARGE, { ...LARGE, threads: 2000 })))
    report.add({ name, unit: "ms", samples, peer: { name: "small hub", samples: small.get(name) ?? [] } });
}
