import { expect, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { machineIdOf, peek, puppet } from "../support/spine.ts";
import { useWorld } from "../support/world.ts";
import { engineEnv, openDriver } from "./engine.ts";

(await openDriver()).close();
const world = useWorld({ env: engineEnv });

test("a thread starts from a snapshot, uses a service, opens a pull request, sleeps and wakes", async () => {
  const project = await world.project();
  const call = (name, input) => world.call(name, { projectId: project.key, ...input });
  async function lastBuild(kind) {
    const { latestBuild } = await call(`${kind}.inspect`);
    return ["ready", "failed"].includes(latestBuild?.status) && latestBuild;
  }
  const built = (kind) => waitFor(kind, () => lastBuild(kind), 5 * MINUTE_MS);

  const scripts = { initialize: { script: "echo built >>~/ran" }, startup: { script: "echo started >>~/ran" } };
  await call("environments.save", { repositories: { [project.repository.name]: scripts } });
  await call("images.configure", { packages: [], services: [{ name: "cache", package: "redis-server" }] });
  expect(await built("images")).toMatchObject({ error: null, status: "ready" });
  await call("snapshots.configure", { enabled: true });
  await call("snapshots.build");
  expect(await built("snapshots")).toMatchObject({ error: null, status: "ready" });

  const thread = await puppet(world, project);
  const [first] = await thread.does(
    runBash("xargs <~/ran; redis-cli set word kept; mkdir -p ~/.npm; echo saved >~/.npm/entry"),
    runBash("git switch -qc topic; head -c 3M /dev/urandom >big; git add big; git commit -qm 'Add big'; git push"),
    callTool("open_pull_request", { title: "Add big", body: "From a container." }),
  );
  expect(first.text).toMatch(/^built started\nOK/);
  const machineId = await machineIdOf(world, thread);
  const [machine] = await world.hub.db.$client`select snapshot from machines where id = ${machineId}`;
  expect(machine.snapshot).not.toBeNull();
  expect(project.repository.pulls).toMatchObject([{ head: "topic" }]);
  await waitFor("the cache", async () => (await world.events(thread, "tool_cache_saved")).length > 0);

  await waitFor("sleep", async () => {
    world.clock.advance(MINUTE_MS);
    return (await peek(world.hub.machines, machineId, "echo awake")) === undefined;
  });
  const woken = await thread.sh("xargs <~/ran; redis-cli get word; git fetch -q && git branch --show-current");
  expect(woken.text).toMatch(/^built started started\nkept\ntopic/);
  expect((await (await puppet(world, project)).sh("cat ~/.npm/entry")).text).toMatch(/^saved/);
});
