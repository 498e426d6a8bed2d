import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { freeBytes } from "../../core/hosts/disk-use.ts";
import { watchDisks } from "../../core/machines/containers/disk-watch.ts";
import { runProgram } from "../../core/run-program.ts";
import { shellThread } from "../ops/hosts-support.ts";
import { environmentSteps } from "../support/environment.ts";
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
async function startWatched(changes = {}) {
  const worker = cleanUp.use(watchDisks(world.hub, driver));
  return {
    worker,
    ...(await startOne({ ...driver, start: worker.start }, changes, (remove) => cleanUp.defer(remove))),
  };
}
afterAll(() => cleanUp.disposeAsync());

/** Has a machine take `size`, waits until the worker that watches it has stopped it for that, and wakes it. */
async function overfill({ worker, spec, sh }, size) {
  await sh(`fallocate -l ${size} ~/hog`);
  const isAsleep = () =>
    worker.openShell(spec.id).then(
      (shell) => void shell.destroy(),
      () => true,
    );
  await waitFor("the machine to be stopped", isAsleep, 2 * MINUTE_MS);
  // A shell also fails to open while processes are being ended. The worker's start waits for the sleep that follows.
  await worker.start(spec);
  expect(await sh("[[ -e ~/hog ]] || echo gone")).toBe("gone");
}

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

test("services and startup scripts run again for the next tool call of the same turn", async () => {
  const { save, buildImage } = environmentSteps(world);
  const own = await world.project();
  await save(own, { startup: { script: "echo started >>~/ran" } });
  await buildImage(own, [], [{ name: "echo", port: 7000, command: "exec socat TCP-LISTEN:$PORT,fork EXEC:cat" }]);
  await leaveFree(600);
  const { cue, results } = await world.run(own, [
    runBash("fallocate -l 540M ~/hog; sleep 600"),
    runBash("echo hello | socat - TCP:$ECHO_HOST:$ECHO_PORT; xargs <~/ran"),
  ]);
  expect(results[1].text).toContain("hello\nstarted started");
  expect(world.model.requestsWith(cue).at(-1).text).toContain("was filling its host's disk");
});

test("a worker spares its own machine when another worker's is the greater writer", async () => {
  const [modest, greedy] = [await startWatched(), await startWatched()];
  await modest.sh("fallocate -l 150M ~/own");
  await leaveFree(600);
  await overfill(greedy, "540M");
  expect(await modest.sh("ls ~")).toBe("own");
  expect(await bystander.sh("ls ~")).toContain("own");
});

test("a machine that outgrows its size loses what is over, also after its watcher's shell was killed", async () => {
  const { spec, sh } = await startWatched({ diskBytes: 1024 * MB });
  const watcher = () => sh("cat /run/rouse/disk-watcher 2>/dev/null");
  const first = await waitFor("the watcher", watcher);
  await sh("echo work >~/edit");
  // As the next turn would, on another worker.
  const worker = cleanUp.use(watchDisks(world.hub, driver));
  await worker.start(spec);
  await waitFor("the next watcher", async () => (await watcher()) !== first);
  // Only the next watcher's shell is left, beside this one, once both have looked.
  await waitFor("the first to leave", async () => (await sh("pgrep -cx dd")) === "2");
  await sh("pkill -x dd");
  await overfill({ worker, spec, sh }, "1200M");
  expect(await sh("cat ~/edit; git --version")).toMatch(/^work\ngit version/);
});

test("a process is ended also if the watcher has taken over the shell that started it", async () => {
  const { spec, sh } = await startOne(driver, { diskBytes: 1024 * MB }, (remove) => cleanUp.defer(remove));
  await sh("set -m; sleep 900 &>/dev/null &");
  // Sleep would end it in any case, but only after the files are deleted.
  const slept = Promise.withResolvers();
  await cleanUp.use(watchDisks(world.hub, { ...driver, sleep: async () => slept.resolve() })).start(spec);
  await sh("fallocate -l 1200M ~/hog");
  await slept.promise;
  driver.dropShells(spec.id);
  expect(await sh("pgrep -cxf 'sleep 900'")).toBe("0");
});
