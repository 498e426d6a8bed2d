import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { MINUTE_MS } from "../../core/clock.ts";
import { advisoriesJob } from "../../core/images/advisories-job.ts";
import { imageRetryJob } from "../../core/images/retry-job.ts";
import { imageBuilds } from "../../core/images/tables.ts";
import { environmentSteps, TRACING } from "../support/environment.ts";
import { createChannel } from "../support/image-channel.ts";
import { gate, useWorld } from "../support/world.ts";

const PACKAGES = [
  ...["1.0", "1.1", "1.2", "2.0"].map((version) => ({ name: "greeter", version })),
  ...["1.0", "2.0"].map((version) => ({ name: "helper", version })),
  {
    name: "activated",
    version: "1.0",
    files: { "etc/conda/activate.d/home.sh": 'export TOOL_HOME="$CONDA_PREFIX/tool"\n' },
  },
  {
    name: "scripted",
    version: "1.0",
    files: { "bin/.scripted-post-link.sh": 'cat /etc/hostname >"$PREFIX/ran-on"\n' },
  },
  { name: "failing", version: "1.0", files: { "bin/.failing-post-link.sh": "echo no compiler >&2; exit 1\n" } },
  // Its install goes on until a test lets it end.
  ...["1.0", "2.0"].map((version) => ({
    name: "slow",
    version,
    files: { "bin/.slow-post-link.sh": "until [ -e /tmp/go ]; do sleep 0.05; done\n" },
  })),
  ...["1.0", "1.1"].map((version) => ({ name: "growing", version })),
  { name: "missing", version: "1.0" },
  { name: "closed", version: "1.0", license: "LicenseRef-Proprietary" },
  { name: "broken", version: "1.0", depends: ["nowhere"] },
  { name: "needy", version: "1.0", depends: ["greeter >=2"] },
];

const world = useWorld({
  env: ({ folder }) => {
    writeFileSync(join(folder, "advisories.json"), "[]");
    return {
      ROUSE_PACKAGE_CHANNEL: createChannel(join(folder, "channel"), PACKAGES),
      ROUSE_ADVISORIES: join(folder, "advisories.json"),
    };
  },
});
const { save, set, bash, again, write, lastOutput, unasked, rowOf, built, buildImage, buildSnapshot, systemPromptOf } =
  environmentSteps(world);

const configure = (project, packages, services = []) =>
  world.call("images.configure", { projectId: project.key, packages, services });
const inspect = (project) => world.call("images.inspect", { projectId: project.key });
const queued = (thread) =>
  waitFor("the queue", async () => (await world.inspect(thread)).queueReason === "workspace_image");
const advise = (...advisories) => writeFileSync(world.env.ROUSE_ADVISORIES, JSON.stringify(advisories));
const advisory = (name, ...events) => ({
  id: "OSV-1",
  affected: [{ package: { ecosystem: "conda-forge", name }, ranges: [{ type: "ECOSYSTEM", events }] }],
});

/** Lets the install of `slow` end. */
async function release(project) {
  await waitFor("the build to end", async () => {
    for (const { id } of await world.hub.db.execute("select id from machines where is_scratch"))
      (await world.hub.machines.openShell(id).catch(() => {}))
        ?.on("error", () => {})
        .end("touch /tmp/go; exit\n")
        .resume();
    return !["queued", "building"].includes((await inspect(project)).latestBuild.status);
  });
}

describe("packages", () => {
  test("are mounted read-only with their versions recorded, installed inside a machine, and shared", async () => {
    const [project, other] = [await world.project(), await world.project()];
    const packages = ["greeter_1", "helper@1.0", "activated", "scripted"];
    const { current } = await buildImage(project, packages);
    expect(current.versions).toEqual({ greeter: "1.2", helper: "1.0", activated: "1.0", scripted: "1.0" });
    const { output } = await bash(
      project,
      "greeter; echo $TOOL_HOME; cat /opt/rouse/ran-on; sudo touch /opt/rouse/x 2>&1 | grep -o Read-only",
    );
    expect(output).toBe("greeter 1.2\n/opt/rouse/tool\nmachine\nRead-only");
    expect((await buildImage(other, packages.toReversed())).latestBuild.log).toContain("shared");
    expect(new Set((await world.hub.db.select().from(imageBuilds)).map(({ layer }) => layer)).size).toBe(1);
  });

  test.each([
    [["greter"], /greter is not listed \(near names: greeter/],
    [["greeter_9"], /greeter_9 is not listed: greeter comes in 2\.0, 1\.2/],
    [["helper", "closed"], /closed has an unfree licence \(LicenseRef-Proprietary\)/],
    [["helper", "broken"], /broken is broken, and cannot be installed.*nowhere/s],
    [["greeter_1", "needy"], /cannot be installed together/],
    [["helper@1.0"], /helper@1\.0 is insecure: OSV-1 affects 1\.0, and is fixed in 2\.0/],
    [["--help"], /must be a name/],
  ])("%j is refused up front", async (packages, fault) => {
    const project = await world.project();
    advise(advisory("helper", { introduced: "0" }, { fixed: "2.0" }));
    await expect(configure(project, packages).finally(advise)).rejects.toThrow(fault);
    expect((await inspect(project)).latestBuild).toBeNull();
  });

  test("of two edits that are solved at once, one is refused, and can be made on top of the other", async () => {
    const project = await world.project();
    const save = (packages, base) => world.call("images.configure", { projectId: project.key, packages, base });
    const names = ["greeter", "helper"];
    const results = await Promise.allSettled(names.map((name) => save([name], { packages: [] })));
    const refusals = results.flatMap(({ reason }) => reason?.message ?? []);
    expect(refusals).toEqual([expect.stringContaining("since you read it (packages)")]);
    const { packages, services } = (await built("images", project)).latestBuild;
    expect(packages).toEqual(names.filter((_, index) => results[index].status === "fulfilled"));
    await save(names, { packages, services });
    expect((await built("images", project)).current.packages).toEqual(names);
  });

  test("an advisory's fixed release goes into every image that holds the package, and nothing else changes", async () => {
    const project = await world.project();
    await buildImage(project, ["greeter@1.0", "helper@1.0"]);
    advise(advisory("greeter", { introduced: "0" }, { fixed: "1.1" }));
    await advisoriesJob.run(world.hub);
    advise();
    expect((await built("images", project)).current).toMatchObject({
      reason: "OSV-1 is fixed in greeter 1.1",
      versions: { greeter: "1.1", helper: "1.0" },
    });
  });

  test("a list takes another project's builds once, and is solved again when it is asked for again", async () => {
    const [first, second] = [await world.project(), await world.project()];
    const versionFor = async (project) => (await buildImage(project, ["growing"])).current.versions.growing;
    const path = join(world.folder, "channel/noarch/repodata.json");
    const index = JSON.parse(readFileSync(path, "utf8"));
    const { "growing-1.1-0.tar.bz2": _unreleased, ...packages } = index.packages;
    writeFileSync(path, JSON.stringify({ ...index, packages }));
    expect(await versionFor(first)).toBe("1.0");
    writeFileSync(path, JSON.stringify(index));
    expect([await versionFor(second), await versionFor(second)]).toEqual(["1.0", "1.1"]);
  });

  test("the agent finds and asks for them", async () => {
    const project = await world.project();
    const { results } = await world.run(project, [
      callTool("search_packages", { query: "greet" }),
      callTool("configure_image", { packages: ["greeter"] }),
    ]);
    expect(JSON.parse(results[0].text).packages).toEqual([
      { name: "greeter", versions: ["2.0", "1.2", "1.1", "1.0"], license: "MIT" },
    ]);
    expect((await built("images", project)).current.packages).toEqual(["greeter"]);
  });
});

describe("builds", () => {
  test("all wait for the first image; only those that ask wait for a later one, and keep their files", async () => {
    const project = await world.project();
    await save(project, TRACING);
    await configure(project, ["slow@1.0"]);
    const first = await world.dispatch(project, [runBash("slow; touch kept")]);
    await queued(first);
    await release(project);
    expect(await lastOutput(first)).toBe("slow 1.0");
    await buildSnapshot(project);

    await configure(project, ["slow@2.0"]);
    expect((await bash(project, "slow")).output).toBe("slow 1.0");
    await write(first, "slow; ls kept; xargs <~/ran", { awaitWorkspaceImage: true });
    await queued(first);
    await release(project);
    expect(await lastOutput(first)).toBe("slow 2.0\nkept\ninitialize startup initialize startup");
    const [created] = await world.events(await bash(project, "true"), "machine_created");
    expect(created.reason).toBe("The snapshot was made on another image");
  });

  test("a move to a new image is put off for a background command, and for a turn that has begun since", async () => {
    const project = await world.project();
    await buildImage(project, ["greeter@1.0"]);
    const serving = await world.run(project, [
      callTool("bash", { command: "sleep 999", background: true, wake: false }),
    ]);
    const shared = await bash(project, "true");
    await buildImage(project, ["greeter@2.0"]);
    expect(await again(serving, "greeter; pgrep -cfx 'sleep 999'")).toBe("greeter 1.0\n1");
    await world.call("threads.stop", { threadId: serving.code });

    const [first, second] = [gate(runBash("greeter")), gate()];
    const cue = world.cue(({ latest }) => (latest.includes(cue) ? first.step() : "Done."));
    await world.call("threads.continue", { threadId: shared.code, text: cue });
    await first.reached;
    const other = unasked(project, [second.step], { machineId: (await rowOf(shared)).machineId });
    await second.reached;
    first.open();
    const output = await lastOutput(shared);
    second.open();
    await other;
    expect([output, await again(shared, "greeter")]).toEqual(["greeter 1.0", "greeter 2.0"]);
  });

  test("a rejected first list holds threads until another succeeds; after a later failure the agent is told", async () => {
    const project = await world.project();
    const { latestBuild } = await buildImage(project, ["failing"]);
    expect(latestBuild).toMatchObject({
      status: "failed",
      fault: "rejected",
      retryAt: null,
      error: expect.stringMatching(/no compiler.*script of failing failed/s),
    });
    const first = await world.dispatch(project, [runBash("greeter")]);
    await queued(first);
    await buildImage(project, ["greeter"]);
    expect(await lastOutput(first)).toBe("greeter 2.0");

    await configure(project, ["greeter", "failing"]);
    const second = await bash(project, "greeter", { awaitWorkspaceImage: true });
    expect(second.output).toBe("greeter 2.0");
    expect(systemPromptOf(second)).toMatch(/these are missing: failing\..*could not be installed/);
  });

  test("the hub's own failure is tried again after 5, 15 and 45 minutes, and then for a new builder", async () => {
    const project = await world.project();
    const archive = join(world.folder, "channel/noarch/missing-1.0-0.tar.bz2");
    renameSync(archive, `${archive}.away`);
    await buildImage(project, ["missing"]);
    const thread = await world.dispatch(project, [runBash("missing")]);
    const isThis = eq(imageBuilds.projectId, project.id);
    async function failuresAfter(minutes) {
      world.clock.advance(minutes * MINUTE_MS);
      await imageRetryJob.run(world.hub, project.id);
      await built("images", project);
      return (await world.hub.db.select().from(imageBuilds).where(isThis))[0].failures;
    }
    await queued(thread);
    const seen = [];
    for (const minutes of [4, 1, 14, 1, 44, 1, 600]) seen.push(await failuresAfter(minutes));
    expect(seen).toEqual([1, 2, 2, 3, 3, 4, 4]);

    renameSync(`${archive}.away`, archive);
    await world.hub.db.update(imageBuilds).set({ builderVersion: 0 }).where(isThis);
    world.clock.advance(MINUTE_MS);
    expect(await lastOutput(thread)).toBe("missing 1.0");
  });
});

describe("a service with a command and a port", () => {
  const echo = {
    name: "echo",
    port: 7000,
    command: 'echo "up with $WORD"; exec socat TCP-LISTEN:$PORT,fork,reuseaddr EXEC:cat',
  };
  const ASK = "echo hello | socat - TCP:$ECHO_HOST:$ECHO_PORT";

  test("is ready before startup; its death is an entry and context, wakes nothing, and is mended next turn", async () => {
    const project = await world.project();
    await set(project, "WORD", "a-secret-word");
    await save(project, { startup: { script: `${ASK} >~/ran` } });
    await buildImage(project, [], [echo]);
    const thread = await bash(
      project,
      "cat ~/ran; (until [[ -e /tmp/go ]]; do sleep 0.05; done; pkill -9 -f 'TCP-LISTE[N]') &",
    );
    expect(thread.output).toBe("hello");
    const [{ id }] = await world.hub.db.execute(`select machine_id as id from threads where code = '${thread.code}'`);
    (await world.hub.machines.openShell(id)).end("touch /tmp/go; exit\n").resume();

    const death = await waitFor("the death", async () => (await world.events(thread, "service_died"))[0]);
    expect(death).toMatchObject({ service: "echo", signal: "SIGKILL", exitCode: null, log: "up with [secret]" });
    expect([(await world.inspect(thread)).status, (await world.events(thread, "turn_started")).length]).toEqual([
      "idle",
      1,
    ]);
    expect(await again(thread, ASK)).toBe("hello");
    expect(world.model.requestsWith(thread.cue).at(-1).text).toContain("The service echo was killed by SIGKILL");
    expect(await world.events(thread, "service_died")).toHaveLength(1);
  });

  test("that dies before it is ready fails the turn", async () => {
    const project = await world.project();
    await buildImage(project, [], [{ ...echo, command: "echo bad flag; exit 7" }]);
    expect(await world.run(project, ["No tool is needed."])).toMatchObject({
      status: "failed",
      failure: "The service echo ended with exit code 7 before it was ready. The end of its log:\nbad flag",
    });
  });
});
