import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import { inChange } from "../core/store/change.ts";
import type { EntryBody } from "../core/threads/entry.ts";
import { appendEntries, readEntries } from "../core/threads/transcript.ts";
import { lockThread } from "../core/threads/update-thread.ts";
import { launchBrowser, openPage, signIn } from "../test/support/browser.ts";
import { createWorld } from "../test/support/world.ts";
import { type Report, sample } from "./measure.ts";

const TARGET = { atMost: 300 };
const ANSWER = "The **totals** were wrong:\n\n- `cart.js` rounded twice\n- `pay.js` did not round\n\nBoth are mended.";
const LAST_ANSWER = "This is the last answer.";

/** Runs in the page: the time, since the navigation began, of the first frame that has `text` within `selector`. */
function timeOfShowing([selector, text]: string[]): Promise<number> {
  return new Promise((resolve) => {
    const look = () => {
      if (document.querySelector(selector)?.textContent.includes(text)) setTimeout(() => resolve(performance.now()));
      else requestAnimationFrame(look);
    };
    look();
  });
}

/** One real turn is copied until the thread has `entries`, and its row until there are `threads`. */
async function fill(world: Awaited<ReturnType<typeof createWorld>>, entries: number, threads: number) {
  const sql = world.hub.db.$client;
  const { id, code } = await world.run(await world.project(), [runBash("seq 40"), runBash("ls -la"), ANSWER]);
  const turn = (await readEntries(world.hub.db, id, 0)).map(({ seq: _seq, at: _at, ...body }) => body);
  const append = (bodies: EntryBody[]) =>
    inChange(world.hub, async (change) => appendEntries(change, await lockThread(change.tx, id), bodies));
  const turns = Array.from({ length: 25 }, () => turn).flat();
  for (let length = turn.length; length < entries; length += turns.length) await append(turns);
  await append(JSON.parse(JSON.stringify(turn).replace("Both are mended.", LAST_ANSWER)));
  await sql`
    insert into threads (code, project_id, owner_id, title, is_asking, last_person_at, created_at, active_at)
    select 'COPY-' || n, project_id, owner_id, 'Earlier task ' || n, n % 1000 = 0, now(), now(), now() - n * interval '1 minute'
    from threads, generate_series(1, ${threads - 1}::int) n where id = ${id}`;
  await sql`analyze`;
  return code;
}

export async function run(report: Report): Promise<void> {
  await using resources = new AsyncDisposableStack();
  const world = resources.adopt(await createWorld(), ({ close }) => close());
  const browser = resources.adopt(await launchBrowser(), (launched) => launched.close());
  const [size, rounds] = [report.size(10_000, 500), report.size(15, 3)];
  const path = `/threads/${await fill(world, size, size)}`;
  const page = await openPage(browser);
  await signIn(page, world);
  const inTimeline = ["[aria-label^=Timeline]", LAST_ANSWER];

  async function load(address: string, wanted: string[]): Promise<number> {
    await page.goto(world.url + address, { waitUntil: "commit" });
    const time = await page.evaluate(timeOfShowing, wanted);
    await page.getByRole("button", { name: /^Model/ }).waitFor();
    return time;
  }

  async function clickThread(): Promise<number> {
    await load("/", ["nav", "Earlier task 1"]);
    const start = await page.locator(`a[href="${path}"]`).evaluate((link: HTMLElement) => {
      const now = performance.now();
      link.click();
      return now;
    });
    return (await page.evaluate(timeOfShowing, inTimeline)) - start;
  }

  const count = size.toLocaleString("en");
  const ways = {
    [`Load the app, to its sidebar of ${count} threads`]: () => load("/", ["nav", "Earlier task 1"]),
    [`Click a thread of ${count} entries, to its last answer`]: clickThread,
    "Load the app at that thread, to its last answer": () => load(path, inTimeline),
  };
  for (const [name, open] of Object.entries(ways))
    report.add({ name, samples: await sample(rounds, open, 3), unit: "ms", target: TARGET });
}
