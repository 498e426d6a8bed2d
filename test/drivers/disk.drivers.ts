import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { freeBytes } from "../../core/hosts/disk-use.ts";
import { watchDisks } from "../../core/machines/containers/disk-watch.ts";
import { runProgram } from "../../core/run-program.ts";
import { shellThread } from "../ops/hosts-support.ts";
import { useWorld } from "../support/world.ts";
import { engineEnv, openDriver, startOne } from "./engine.ts";

const MB = 2 ** 20;
const DISK = join(process.env.scratch, "disk");

(await openDriver()).close();
const world = useWorld({ env: { ...engineEnv, ROUSE_DISK_RESERVE_MB: "128" } });

/** Takes all but `megabytes` of the filesystem that machines share, until the test ends. */
async function leaveFree(megabytes) {
  const filler = join(DISK, randomUUID());
  onTestFinished(() => rmSync(filler));
  await runProgram(["fallocate", "--length", String((await freeBytes(DISK)) - megabytes * MB), filler]);
}

const cleanUp = new AsyncDisposableStack();
/** A machine that a worker of its own has started, and watches. */
function startWatched(changes = {}) {
  const { start } = cleanUp.use(watchDisks(world.hub, driver));
  return startOne({ ...driver, start }, changes, (remove) => cleanUp.defer(remove));
}
afterAll(() => cleanUp.disposeAsync());

const untilGone = (sh, path) =>
  waitFor(`${path} to go`, async () => (await sh(`[[ -e ${path} ]] || echo gone`)) === "gone", 2 * MINUTE_MS);

let [driver, project, bystander] = [];
beforeAll(async () => {
  driver = await openDriver({}, world.env.ROUSE_DATA);
  project = await world.project();
  bystander = await shellThread(world, project);
  // Enough to be blamed, were there no greater writer.
  await bystander.sh("head -c 100M /dev/zero >~/own; (sleep 9999 &>/dev/null &)");
});

test.each([
  ["writes without end", "cat /dev/zero >~/hog; sleep 600"],
  ["takes all the space at once", "fallocate -l $(df --output=avail -B1 ~ | tail -1) ~/hog; sleep 600"],
])("a command that %s harms only its own machine, and its agent is told", async (_, command) => {
  const thread = await shellThread(world, project);
  await thread.sh("echo work >edit.txt");
  await leaveFree(600);
  await thread.send(command);
  const warning = async () => (await world.events(thread, "warning")).find(({ text }) => /disk/.test(text));
  expect((await waitFor("the warning", warning, 2 * MINUTE_MS)).text).toMatch(/:\n\/home\/agent\/hog$/);
  await world.settled(thread);
  expect(await bystander.sh("stat -c %s ~/own; pgrep -cx sleep; head -c 5M /dev/zero >~/more && echo wrote")).toMatch(
    /104857600\n1\nwrote/,
  );
  expect(await thread.sh("cat edit.txt; git fetch -q && echo fetched")).toContain("work\nfetched");
  expect(world.model.requestsWith(thread.cue).at(-1).text).toContain("was filling its host's disk");
});

test("a worker spares its own machine when another worker's is the greater writer", async () => {
  const [modest, greedy] = [await startWatched(), await startWatched()];
  await modest.sh("fallocate -l 150M ~/own");
  await leaveFree(600);
  await greedy.sh("fallocate -l 540M ~/hog");
  await untilGone(greedy.sh, "~/hog");
  expect(await modest.sh("ls ~")).toBe("own");
  expect(await bystander.sh("ls ~")).toContain("own");
});

test("a machine that outgrows its size loses what is over, also after its watcher's shell was killed", async () => {
  const { spec, sh } = await startWatched({ diskBytes: 1024 * MB });
  const watcher = () => sh("cat /run/rouse/disk-watcher 2>/dev/null");
  const first = await waitFor("the watcher", watcher);
  await sh("echo work >~/edit");
  // As the next turn would, on another worker.
  await cleanUp.use(watchDisks(world.hub, driver)).start(spec);
  await waitFor("the next watcher", async () => (await watcher()) !== first);
  // Only the next watcher's shell is left, beside this one, once both have looked.
  await waitFor("the first to leave", async () => (await sh("pgrep -cx dd")) === "2");
  await sh("pkill -x dd");
  await sh("fallocate -l 1200M ~/hog");
  await untilGone(sh, "~/hog");
  expect(await sh("cat ~/edit; git --version")).toMatch(/^work\ngit version/);
});

test("a process is ended also if the watcher has taken over the shell that started it", async () => {
  const { spec, sh } = await startOne(driver, { diskBytes: 1024 * MB }, (remove) => cleanUp.defer(remove));
  await sh("set -m; sleep 900 &>/dev/null &");
  await cleanUp.use(watchDisks(world.hub, driver)).start(spec);
  await sh("fallocate -l 1200M ~/hog");
  await untilGone(sh, "~/hog");
  expect(await sh("pgrep -cxf 'sleep 900'")).toBe("0");
});
