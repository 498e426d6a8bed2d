import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, statfsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { isRoot } from "../../bin/places.mjs";
import { ROUSE } from "../support/hub-process.ts";
import { createWorld } from "../support/world.ts";
import { shellThread } from "./hosts-support.ts";

// The hub's whole data folder is a small filesystem that only its own mount namespace has.
const ON_SMALL_DISK = `mount -t tmpfs -o size=3g,nr_inodes=120k,mode=711 small "$ROUSE_DATA" && exec "$@"`;

describe.runIf(isRoot)("a greedy command harms only its own machine", () => {
  let world = null;
  let project = null;
  let bystander = null;
  let smallDisk = "";

  beforeAll(async () => {
    world = await createWorld();
    await world.running.stop();
    const ROUSE_DATA = join(world.folder, "small");
    mkdirSync(ROUSE_DATA);
    const env = { PATH: process.env.PATH, ...world.env, ROUSE_DATA };
    const argv = ["--mount", "sh", "-c", ON_SMALL_DISK, "sh", process.execPath, ROUSE, "serve"];
    const hub = spawn("unshare", argv, { cwd: "/", env, stdio: ["ignore", "pipe", "inherit"] });
    smallDisk = `/proc/${hub.pid}/root${ROUSE_DATA}`;
    const [line] = await once(hub.stdout, "data");
    world.running = { url: /ready at (\S+)/.exec(line)[1], stop: () => Promise.all([hub.kill(), once(hub, "exit")]) };
    project = await world.project();
    bystander = await shellThread(world, project);
    await bystander.sh("head -c 20M /dev/urandom >~/own; (sleep 9999 &>/dev/null &)");
  });
  afterAll(() => world?.close());

  async function expectOthersUnharmed() {
    expect(await bystander.sh("stat -c %s ~/own; pgrep -c sleep; head -c 5M /dev/zero >~/more && echo wrote")).toMatch(
      /20971520\n1\nwrote/,
    );
  }

  test.each([
    ["writes without end", "cat /dev/zero >~/hog", "/home/agent/hog"],
    ["asks for all the space at once", "fallocate -xl $(df --output=avail -B1 ~ | tail -1) ~/hog", "/home/agent/hog"],
    ["writes to a file that it deleted", "exec 3>~/hog; rm ~/hog; cat /dev/zero >&3", "were ended."],
    ["makes files without end", "mkdir ~/hog; cd ~/hog; seq 1000000 | xargs touch 2>/dev/null", "/home/agent/hog"],
  ])("one that %s", async (_, command, told) => {
    let leastFree = Number.POSITIVE_INFINITY;
    using _sampling = setInterval(() => {
      const { bavail, bsize } = statfsSync(smallDisk);
      leastFree = Math.min(leastFree, bavail * bsize);
    }, 2);
    const thread = await shellThread(world, project);
    await thread.sh("echo work >edit.txt");
    await thread.send(`${command}; sleep 600`);
    const warnings = () => world.events(thread, "warning").catch(() => []);
    const findWarning = async () => (await warnings()).find((each) => /disk/.test(each.text));
    const { text } = await waitFor("the warning", findWarning, 300_000);
    expect(text).toContain(told);
    expect(leastFree).toBeGreaterThan(0);
    await world.settled(thread);
    await expectOthersUnharmed();
    expect(await thread.sh("cat edit.txt; rm -rf ~/hog")).toContain("work");
    expect(world.model.requestsWith(thread.cue).at(-1).text).toContain("was filling its host's disk");
  });

  test("one that prints 5 GB", async () => {
    const { results } = await world.run(project, [runBash("yes | head -c 5G; echo the-end")]);
    expect(results[0].text.length).toBeLessThan(40_000);
    expect(results[0].text).toContain("the-end");
    await expectOthersUnharmed();
  });

  test("one that starts processes without end", async () => {
    // Each child waits, so that the limit is met without burning the host's processors.
    const forks =
      "perl -e 'for (1..20000) { $p = fork; defined $p or print(\"refused at $_\\n\"), last; $p or sleep(20), exit }'";
    const { results } = await world.run(project, [runBash(`${forks}; pkill -x perl`)]);
    expect(Number(/refused at (\d+)/.exec(results[0].text)[1])).toBeLessThan(4096);
    await expectOthersUnharmed();
  });

  test("one that eats all memory", async () => {
    const { results } = await world.run(project, [runBash("head -c 6G /dev/zero | tail")], { machineSize: "small" });
    expect(results[0].exitCode).toBe(137);
    await expectOthersUnharmed();
  });
});
