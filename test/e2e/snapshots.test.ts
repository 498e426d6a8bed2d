import { existsSync } from "node:fs";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import { describe, expect, test, vi } from "vitest";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { HOUR_MS, MINUTE_MS } from "../../core/clock.ts";
import { collectLayersJob } from "../../core/environments/collect-layers-job.ts";
import { asOwner, removeOwnedTree } from "../../core/machines/local/identity.ts";
import { runProgram } from "../../core/run-program.ts";
import { snapshotCheckJob } from "../../core/snapshots/check-job.ts";
import { noteBranchMoved } from "../../core/snapshots/schedule.ts";
import { snapshotBuilds } from "../../core/snapshots/tables.ts";
import { environmentSteps, newsOf, outputOf, TRACING } from "../support/environment.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld({ env: { ROUSE_TOOL_CACHE_MAX_MB: "2" } });
const { save, set, bash, again, sleep, unasked, built, buildSnapshot, systemPromptOf } = environmentSteps(world);
const TRACE = "xargs <~/ran";

const inspect = (project) => world.call("snapshots.inspect", { projectId: project.key });
const configure = (project, input) => world.call("snapshots.configure", { projectId: project.key, ...input });
const origin = async (thread) => (await world.events(thread, "machine_created"))[0];
const layerFolder = (layer) => join(world.env.ROUSE_DATA, "layers", layer);
const layerOf = async ({ id }) =>
  (await world.hub.db.select().from(snapshotBuilds).where(eq(snapshotBuilds.id, id)))[0].layer;

async function withSnapshot(scripts = TRACING) {
  const project = await world.project();
  await save(project, scripts);
  const { current, latestBuild } = await buildSnapshot(project);
  expect(latestBuild.error).toBeNull();
  return { project, current };
}

// These come first, because they move the clock for every project that has snapshots.
describe("checks", () => {
  /** The builds that there are once the time has passed, and any check that was due has been made. */
  async function buildsAfter(project, ms) {
    world.clock.advance(ms);
    await snapshotCheckJob.run(world.hub, project.id);
    return (await inspect(project)).builds.length;
  }
  const builtAfter = async (project, ms, count) => {
    world.clock.advance(ms);
    await waitFor("a build", async () => (await inspect(project)).builds.length === count);
    return built("snapshots", project);
  };

  test("a build comes only when the input has moved, a failed one replaces nothing, and unused layers go", async () => {
    const project = await world.project();
    await save(project, TRACING);
    await configure(project, { enabled: true });
    expect(await buildsAfter(project, 50 * MINUTE_MS)).toBe(0);
    const { current: first } = await builtAfter(project, 10 * MINUTE_MS, 1);
    const firstLayer = await layerOf(first);
    const sleeper = await bash(project, "true");
    await sleep(sleeper);
    expect(await buildsAfter(project, HOUR_MS)).toBe(1);

    const commit = await project.repository.commit({ "one.txt": "" });
    await noteBranchMoved(world.hub, project.repository.name, "main");
    await noteBranchMoved(world.hub, project.repository.name, "main");
    expect(await buildsAfter(project, MINUTE_MS)).toBe(1);
    const { current: second } = await builtAfter(project, MINUTE_MS, 2);
    const secondLayer = await layerOf(second);
    expect(second.repositories).toEqual([{ name: project.repository.name, commit }]);

    await save(project, { initialize: { script: "echo registry down; false" } });
    const failed = await builtAfter(project, 2 * MINUTE_MS, 3);
    expect(failed).toMatchObject({
      current: { id: second.id },
      latestBuild: { status: "failed", log: expect.stringContaining("registry down") },
    });
    await noteBranchMoved(world.hub, project.repository.name, "topic");
    expect(await buildsAfter(project, 2 * MINUTE_MS)).toBe(3);
    await builtAfter(project, HOUR_MS, 4);

    await save(project, TRACING);
    await builtAfter(project, 2 * MINUTE_MS, 5);
    await configure(project, { enabled: false });
    for (let round = 0; round < 3; round++) {
      world.clock.advance(HOUR_MS);
      for (const layer of [firstLayer, secondLayer]) await collectLayersJob.run(world.hub, layer);
    }
    await waitFor("collection", () => !existsSync(layerFolder(secondLayer)));
    expect(await again(sleeper, TRACE)).toBe("initialize startup startup");
  });

  test("a snapshot that is found to be of another base image is soon built again", async () => {
    const { project, current } = await withSnapshot();
    await world.hub.db.$client`update snapshot_builds set input = jsonb_set(input::jsonb, '{baseImage}', '"older"')
      where id = ${current.id}`;
    expect((await origin(await bash(project, "true"))).reason).toBe("The snapshot was made on another image");
    expect((await builtAfter(project, 2 * MINUTE_MS, 2)).current.id).not.toBe(current.id);
    await configure(project, { enabled: false });
  });
});

describe("restoring", () => {
  test("runs startup; after newer commits update_after_checkout too; after newer scripts initialize", async () => {
    const { project } = await withSnapshot();
    const restored = await bash(project, `${TRACE}; git status -sb; git config user.name`);
    expect(restored.output).toBe("initialize startup\n## main...origin/main\nAdmin");
    expect((await world.events(restored, "setup_started")).map(({ phase }) => phase)).toEqual(["startup"]);

    await project.repository.commit({ "other.txt": "" }, "topic");
    expect((await bash(project, `${TRACE}; git branch -r | grep -c topic`)).output).toBe("initialize startup\n1");
    await project.repository.commit({ "new.txt": "" });
    expect((await bash(project, `${TRACE}; ls new.txt`)).output).toBe("initialize update startup\nnew.txt");
    await save(project, { ...TRACING, initialize: { script: "ls new.txt >>~/ran" } });
    expect((await bash(project, TRACE)).output).toBe("initialize new.txt startup");
  });

  test.each([
    ["uncommitted work", "echo mine >README.md"],
    ["a diverged branch", "echo mine >README.md; git commit -qam mine"],
  ])("never discards %s", async (_, script) => {
    const { project } = await withSnapshot({ ...TRACING, initialize: { script } });
    await project.repository.commit({ "README.md": "theirs\n" });
    expect(await bash(project, `cat README.md; ${TRACE}`)).toMatchObject({
      output: "mine\nstartup",
      news: expect.stringContaining("cannot be fast-forwarded"),
    });
  });

  const changeInput = async (snapshot, change) => {
    const isThis = eq(snapshotBuilds.id, snapshot.id);
    const [{ input }] = await world.hub.db.select().from(snapshotBuilds).where(isThis);
    await world.hub.db
      .update(snapshotBuilds)
      .set({ input: { ...input, ...change } })
      .where(isThis);
  };

  test.each([
    ["switched off", ({ project }) => configure(project, { enabled: false }), {}],
    ["another image", ({ current }) => changeInput(current, { baseImage: "older" }), {}],
    ["damaged", async ({ current }) => removeOwnedTree(join(layerFolder(await layerOf(current)), "files")), {}],
    ["ultra machine", () => {}, { machineSize: "ultra" }],
  ])("falls back to the full setup: %s", async (reason, spoil, input) => {
    const made = await withSnapshot();
    await spoil(made);
    const thread = await bash(made.project, TRACE, input);
    expect(thread.output).toBe("initialize startup");
    expect(await origin(thread)).toMatchObject({ fromSnapshot: false, reason: expect.stringContaining(reason) });
  });

  test("falls back when a machine will not start on the snapshot", async () => {
    const { project } = await withSnapshot({
      ...TRACING,
      initialize: { script: "[[ $(git config user.name) != Rouse ]] || sudo rm /usr/bin/tini" },
    });
    const thread = await bash(project, TRACE);
    expect([thread.output, (await origin(thread)).reason]).toEqual(["startup", expect.stringContaining("damaged")]);
    expect((await inspect(project)).current).toBeNull();
  });

  test("one start that fails does not cost the project its snapshot", async () => {
    const { project } = await withSnapshot();
    using _failure = vi.spyOn(world.hub.machines, "serveGateway").mockRejectedValueOnce(new Error("Too many files"));
    expect((await origin(await bash(project, TRACE))).fromSnapshot).toBe(true);
    expect((await inspect(project)).current).not.toBeNull();
  });

  test("a snapshot holds none of the hub's code, and serves even if its records cannot be read", async () => {
    const { project, current } = await withSnapshot();
    const records = join(layerFolder(await layerOf(current)), "files/var/lib/rouse");
    const names = (await runProgram(asOwner(["find", records, "-type", "f", "-size", "+0"]))).trim();
    expect(names).toMatch(/^\S+\.checkout$/);
    await runProgram(asOwner(["tee", names]), { input: "written by another version" });
    const thread = await bash(project, TRACE);
    expect([thread.output, (await origin(thread)).fromSnapshot]).toEqual(["initialize initialize startup", true]);
  });

  test("smallerSizes builds each lower tier", async () => {
    const project = await world.project();
    await save(project, {}, { machineSize: "hyper" });
    await configure(project, { enabled: true, smallerSizes: true });
    await buildSnapshot(project);
    await waitFor("both tiers", async () => (await inspect(project)).otherTiers.length === 1);
    expect(await inspect(project)).toMatchObject({ current: { size: "hyper" }, otherTiers: [{ size: "ultra" }] });
    expect(await origin(await bash(project, "true", { machineSize: "small" }))).toMatchObject({
      size: "small",
      fromSnapshot: true,
    });

    await save(project, {}, { machineSize: "medium" });
    expect(await buildSnapshot(project)).toMatchObject({ current: { size: "medium" }, otherTiers: [] });
  });
});

describe("selection", () => {
  test("a repository that was added later is set up when a tool call first names it", async () => {
    const { project } = await withSnapshot();
    const added = await world.github.createRepository("acme/added", { "added.txt": "" }, "main");
    const projectId = project.key;
    await world.call("projects.configure", {
      projectId,
      repositories: [{ name: project.repository.name }, { name: added.name }],
    });
    await world.call("environments.save", {
      projectId,
      repositories: { added: { initialize: { script: "touch ready" } } },
    });
    expect((await buildSnapshot(project)).current.repositories).toHaveLength(1);

    const { results } = await world.run(project, [runBash("ls /workspace | wc -l"), runBash("ls /workspace/added")]);
    expect(results.map(outputOf)).toEqual(["1", "added.txt\nready"]);
    expect(newsOf(results[0])).toContain("acme/added is not cloned yet");
  });

  test("one over the disk budget is refused, with a figure for each repository", async () => {
    const project = await world.project();
    project.repository.sizeKilobytes = 20 * 2 ** 20;
    await expect(configure(project, { enabled: true })).rejects.toThrow(
      `budget of 16.0 GB for a 64 GB disk: ${project.repository.name} 20.0 GB`,
    );
    expect((await inspect(project)).enabled).toBe(false);
  });
});

describe("builds", () => {
  const TOKEN = "npm_9f8e7d6c5b4a";

  test("get shared variables only, and keep logins and output out of the snapshot", async () => {
    const project = await world.project();
    await set(project, "TOKEN", TOKEN, { setupOnly: true });
    await set(project, "MINE", "personal-value", { scope: "personal" });
    const logins =
      "mkdir -p ~/.docker ~/.config/pip; echo $TOKEN | tee ~/.npmrc ~/.netrc ~/.docker/config.json ~/.config/pip/pip.conf";
    await save(project, { initialize: { script: `${logins}; echo "\${#TOKEN} \${#MINE}" >~/ran` } });
    const { latestBuild } = await buildSnapshot(project);
    expect(latestBuild).toMatchObject({
      status: "ready",
      timings: { scanMs: expect.any(Number), captureMs: expect.any(Number) },
    });
    expect(latestBuild.log).toContain("[secret]");
    const search = "sudo rg -uuu -l 'npm_9f8e7[d]' /home /var/lib/rouse /tmp /root /workspace | wc -l";
    expect((await bash(project, `${TRACE}; ${search}`)).output).toBe("16 0\n0");
  });

  test.each([
    ["echo $TOKEN >.env", /\/workspace\/repo\d+\/\.env.*Write that file in startup/],
    ["printf 'user:%s' $TOKEN | base64 | sudo install -m 600 /dev/stdin /etc/login", /\/etc\/login/],
    ["sudo rm /etc/sudoers.d/agent", /cannot prove/],
  ])("fail after %s", async (script, cause) => {
    const project = await world.project();
    await set(project, "TOKEN", TOKEN);
    await save(project, { initialize: { script } });
    expect(await buildSnapshot(project)).toMatchObject({
      current: null,
      latestBuild: { status: "failed", error: expect.stringMatching(cause) },
    });
  });

  test("end what a script left running, as the user or as root", async () => {
    const project = await world.project();
    const script = `setsid sleep 999 & sudo -b sleep 999; until [ $(pgrep -cx sleep) = 2 ]; do :; done`;
    const startup = { script: "timeout 20 sh -c 'while pgrep -x sleep >/dev/null; do :; done'" };
    await save(project, { initialize: { script }, startup });
    expect((await buildSnapshot(project, { test: true })).latestBuild).toMatchObject({ status: "ready" });
  });

  test("a test build runs everything while snapshots are off, and activates nothing", async () => {
    const project = await world.project();
    await save(project, { ...TRACING, startup: { script: TRACE } });
    await expect(world.call("snapshots.build", { projectId: project.key })).rejects.toThrow("Snapshots are off");
    expect(await buildSnapshot(project, { test: true })).toMatchObject({
      current: null,
      latestBuild: { status: "ready", log: expect.stringContaining("initialize update\n") },
    });
  });

  test("one that a restart cuts off is made again", async () => {
    const project = await world.project();
    await save(project, { initialize: { script: "echo waiting.; sleep 999" } });
    await configure(project, { enabled: true });
    await world.call("snapshots.build", { projectId: project.key });
    await waitFor("the log", async () => (await inspect(project)).latestBuild.log.includes("waiting"));
    await save(project, TRACING);
    await world.restart();
    expect(await built("snapshots", project)).toMatchObject({ builds: [{ status: "ready" }] });
  });
});

describe("tool caches", () => {
  const fill = (path, text = "cached") => `mkdir -p "$(dirname ~/${path})"; echo ${text} >~/${path}`;
  const copies = async ({ key }) =>
    (await world.call("projects.list")).projects.find((project) => project.key === key).toolCache;
  const reports = (thread, count) =>
    waitFor("the saves", async () => {
      const found = (await world.events(thread)).filter(({ type }) => type.startsWith("tool_cache"));
      return found.length >= count && found.map(({ path, reason }) => `${path}: ${reason ?? "saved"}`);
    });

  test("carry over, on top of the snapshot, without disturbing processes; only changed ones are saved", async () => {
    const { project } = await withSnapshot({
      initialize: { script: `${fill(".npm/a", "snapshot")}; ${fill(".npm/b", "snapshot")}` },
    });
    const gradle = [".gradle/caches/x.jar", ".gradle/caches/x.lock", ".gradle/caches/journal-1/j"].map((path) =>
      fill(path),
    );
    const first = await bash(project, `${fill(".npm/a")}; ${gradle.join("; ")}; ${fill(".npmrc")}; sleep 999 &`);
    expect(await reports(first, 2)).toEqual([".npm: saved", ".gradle/caches: saved"]);
    expect(await again(first, "pgrep -c sleep")).toBe("1");
    expect(await copies(project)).toMatchObject([
      { path: ".gradle/caches" },
      { path: ".npm", bytes: expect.any(Number) },
    ]);

    const second = await bash(
      project,
      `cat ~/.npm/{a,b}; ls ~/.gradle/caches; ls -A ~ | grep -c npmrc; rm ~/.npm/a; ${fill(".npm/c")}; stat -c %U ~ ~/.gradle /home`,
    );
    expect(second.output).toBe("cached\nsnapshot\nx.jar\n0\nagent\nagent\nroot");
    expect(systemPromptOf(second)).toContain(
      "Restored from earlier threads: .gradle/caches, .npm. Kept for later threads: .npm,",
    );
    expect(await reports(second, 1)).toEqual([".npm: saved"]);
    await again(second, "true");
    await again(first, fill(".npm/late"));
    expect((await reports(first, 3))[2]).toBe(".npm: another thread saved it after this machine was made");
    expect(await reports(second, 1)).toHaveLength(1);

    const configurePaths = (toolCachePaths) =>
      world.call("projects.configure", { projectId: project.key, toolCachePaths });
    await configurePaths([".npm"]);
    expect((await configurePaths([".npm", ".gradle/caches"])).toolCache).toMatchObject([{ path: ".npm" }]);
    expect((await bash(project, "cat ~/.npm/c; [[ ! -e ~/.gradle ]]")).output).toBe("cached");
  });

  test("a directory with a secret, or over the limit, is left out with the reason", async () => {
    const project = await world.project();
    await set(project, "TOKEN", "secret-in-cache", { scope: "personal" });
    const thread = await bash(
      project,
      `${fill(".npm/log", "$TOKEN")}; mkdir -p ~/.cache/pip; head -c 3M /dev/zero >~/.cache/pip/big`,
    );
    expect(await reports(thread, 2)).toEqual([
      ".npm: /home/agent/.npm/log contains a sensitive value",
      ".cache/pip: it has 4 MB, over the limit of 2 MB",
    ]);
    expect(await copies(project)).toEqual([]);
  });

  test("a helper on the same machine does not save its parent's secret", async () => {
    const project = await world.project();
    const parent = await world.run(project, ["Ready.", runBash(fill(".npm/log", "$TOKEN"))]);
    await set(project, "TOKEN", "the-parents-secret", { scope: "thread", threadId: parent.code });
    await world.call("threads.continue", { threadId: parent.code, text: "go on" });
    await reports(parent, 1);
    const cue = world.cue([]);
    world.model.script(cue, ({ latest }) => (latest.includes(cue) ? runBash(fill(".npm/more")) : "Done."));
    const side = await world.call("threads.side", { threadId: parent.code, text: cue });
    expect(await reports(side, 1)).toEqual([".npm: /home/agent/.npm/log contains a sensitive value"]);
  });

  test("a stopped turn saves nothing, and a review neither gets nor saves any", async () => {
    const project = await world.project();
    const held = gate();
    const stopped = await world.dispatch(project, [runBash(fill(".cache/uv/a")), held.step]);
    await held.reached;
    await world.call("threads.stop", { threadId: stopped.code });
    await world.settled(stopped);
    held.open();
    await reports(await bash(project, fill(".npm/a")), 1);
    const review = await unasked(project, [runBash(`ls -A ~ | grep -c npm; ${fill(".cache/pip/a")}`)], {
      trust: "review",
    });
    expect(outputOf(review.results[0])).toBe("0");
    expect(await copies(project)).toMatchObject([{ path: ".npm" }]);
  });
});
