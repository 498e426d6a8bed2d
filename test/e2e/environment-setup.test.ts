import { eq, sql } from "drizzle-orm";
import { describe, expect, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { DAY_MS, HOUR_MS } from "../../core/clock.ts";
import { setupVersions } from "../../core/environments/tables.ts";
import { threads } from "../../core/threads/tables.ts";
import { variables } from "../../core/variables/tables.ts";
import { environmentSteps, newsOf, outputOf, TRACING } from "../support/environment.ts";
import { machineIdOf, peek } from "../support/spine.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();
const { save, set, bash, again, write, lastOutput, sleep, unasked, built, rowOf, systemPromptOf } =
  environmentSteps(world);
const TRACE = "xargs <~/ran";

describe("versions", () => {
  test("each save is a version with its author and diff, a stale one is refused, and any can be restored", async () => {
    const project = await world.project();
    const projectId = project.key;
    expect(await save(project, { initialize: { script: "one\n" } }, { baseVersion: 0 })).toEqual({ version: 1 });
    await save(project, { initialize: { script: "two\n" } }, { baseVersion: 1, machineSize: "small" });
    await expect(save(project, {}, { baseVersion: 1 })).rejects.toMatchObject({ code: "CONFLICT" });
    await expect(save(project, { startup: { script: "x", timeoutSeconds: 59 } })).rejects.toMatchObject({
      code: "BAD_REQUEST",
    });
    await expect(world.call("environments.save", { projectId, repositories: { other: {} } })).rejects.toThrow(
      "not a repository",
    );

    const { versions } = await world.call("environments.history", { projectId });
    expect(versions).toMatchObject([{ version: 2, author: { name: "Admin" }, threadCode: null }, { version: 1 }]);
    expect(versions[0].diff).toMatch(/^@@.*\n-machineSize: large\n\+machineSize: small\n.*- +one\n\+ +two\n/s);
    await world.call("environments.restore", { projectId, version: 1 });
    expect(await world.call("environments.inspect", { projectId })).toMatchObject({
      version: 3,
      machineSize: "large",
      repositories: { [project.repository.name]: { initialize: { script: "one\n" } } },
    });
  });
});

describe("phases", () => {
  test("a group that a script joins applies to the next command", async () => {
    const project = await world.project();
    await save(project, { initialize: { script: "sudo usermod --append --groups staff agent" } });
    expect((await bash(project, "id -Gn")).output).toBe("agent staff");
  });

  test("so does one that the agent joins", async () => {
    const commands = ["sudo usermod --append --groups staff agent", "id -Gn", "id -Gn"];
    const { results } = await world.run(
      await world.project(),
      commands.map((command) => runBash(command)),
    );
    expect(results.map(outputOf)).toEqual(["", "agent staff", "agent staff"]);
  });

  test("a setup that is restored runs again on a machine that has stayed awake", async () => {
    const project = await world.project();
    await save(project, { initialize: { script: "echo first >>~/ran" } });
    const thread = await bash(project, "true");
    await save(project, { initialize: { script: "echo second >>~/ran" } });
    await again(thread, "true");
    await world.call("environments.restore", { projectId: project.key, version: 1 });
    expect(await again(thread, TRACE)).toBe("first second first");
  });

  test("a machine that is stopped in mid-turn is set up again before the next command", async () => {
    const project = await world.project();
    await save(project, TRACING);
    const held = gate(runBash(TRACE));
    const thread = await world.dispatch(project, [runBash("true"), held.step]);
    await held.reached;
    await world.hub.machines.sleep(await machineIdOf(world, thread));
    held.open();
    expect(await lastOutput(thread)).toBe("initialize startup startup");
  });

  test("a script that outlasts its turn keeps the machine in use", async () => {
    const project = await world.project();
    await save(project, { initialize: { script: "until [ -e /tmp/go ]; do sleep 0.05; done" } });
    const held = gate();
    const { config } = world.hub;
    const usual = config.ROUSE_MACHINE_IDLE_SECONDS;
    config.ROUSE_MACHINE_IDLE_SECONDS = 1;
    const thread = await world.dispatch(project, [held.step]);
    await waitFor("initialize", async () => (await world.events(thread, "setup_started"))[1]).finally(() => {
      config.ROUSE_MACHINE_IDLE_SECONDS = usual;
    });
    held.open();
    await world.settled(thread);
    const id = await machineIdOf(world, thread);
    const usedAt = async () =>
      (await world.hub.db.$client`select used_at::text from machines where id = ${id}`)[0].used_at;
    const atTurnsEnd = await usedAt();
    world.clock.advance(1000);
    await waitFor("a later use", async () => (await usedAt()) !== atTurnsEnd);
    expect(await peek(world.hub.machines, id, "touch /tmp/go")).toBe("");
  });

  test("a clone runs initialize and startup; waking runs startup and leaves HEAD; a new initialize is owed", async () => {
    const project = await world.project();
    await save(project, { ...TRACING, commands: { test: "echo test >>~/ran" } });
    const thread = await bash(project, TRACE);
    expect(thread.output).toBe("initialize startup");
    expect(await again(thread, TRACE)).toBe("initialize startup");

    await project.repository.commit({ "later.txt": "" });
    await sleep(thread);
    expect(await again(thread, `${TRACE}; ls`)).toBe("initialize startup startup\nREADME.md");

    await save(project, { ...TRACING, initialize: { script: "echo rewritten >>~/ran" } });
    await sleep(thread);
    expect(await again(thread, TRACE)).toBe("initialize startup startup rewritten startup");
  });

  test("a script that breaks warns the thread and the agent, and is tried again on waking", async () => {
    const project = await world.project();
    await save(project, {
      ...TRACING,
      initialize: { script: "echo try >>~/ran\r\necho no such module\r\n(exit 3)\r\necho unreached\r\n" },
    });
    const thread = await bash(project, TRACE);
    const warning = `${project.repository.name}: initialize failed with exit code 3. The end of its output:\nno such module`;
    expect(thread).toMatchObject({ status: "idle", output: "try startup", news: expect.stringContaining(warning) });
    expect(await world.events(thread, "warning")).toMatchObject([{ text: warning }]);
    expect(await again(thread, TRACE)).toBe("try startup");
    await sleep(thread);
    expect(await again(thread, TRACE)).toBe("try startup try startup");
  });

  test("output streams while a script runs, silence is waited for, and one that overruns is ended", async () => {
    const project = await world.project();
    await save(project, {
      initialize: { script: "echo first; sleep 999", timeoutSeconds: 60 },
      startup: { script: "sleep 1; echo $PWD $USER >~/ran" },
    });
    // The shortest timeout that can be saved is a minute.
    await world.hub.db
      .update(setupVersions)
      .set({ setup: sql`replace(${setupVersions.setup}::text, ':60', ':2')::json` });
    const thread = await world.dispatch(project, [runBash("cat ~/ran; pgrep sleep")]);
    await waitFor("output", async () => (await world.events(thread, "setup_output"))[0]);
    expect(await world.results(thread)).toEqual([]);
    await world.settled(thread);
    const outputs = await world.events(thread, "setup_output");
    const ended = (await world.events(thread, "setup_ended")).find(({ phase }) => phase === "initialize");
    expect([outputs.map(({ text }) => text).join(""), ended.outcome]).toEqual(["first\n", "timed_out"]);
    const [result] = await world.results(thread);
    expect(result.text).toMatch(/^\/workspace\/repo\d+ agent\n\[Exit code 1/);
    expect(newsOf(result)).toContain("initialize ran over its 2 s");
  });

  test("a server that startup leaves behind neither holds the phase up nor dies with it", async () => {
    const project = await world.project();
    await save(project, { startup: { script: "sleep 999 &" } });
    expect((await bash(project, "pgrep -c sleep")).output).toBe("1");
  });

  test("two turns on one machine run each script once", async () => {
    const project = await world.project();
    await save(project, { ...TRACING, initialize: { script: "sleep 0.3; echo initialize >>~/ran" } });
    const machineId = crypto.randomUUID();
    const both = await Promise.all([1, 2].map(() => unasked(project, [runBash(TRACE)], { machineId })));
    expect(both.map(({ results }) => outputOf(results[0]))).toEqual(["initialize startup", "initialize startup"]);
  });
});

describe("a checkout of a given ref", () => {
  async function withPullRequest(scripts) {
    const project = await world.project();
    await save(project, scripts);
    const commit = await project.repository.commit({ "change.txt": "" }, "topic");
    return { project, checkout: { repository: project.repository.name, ref: "refs/heads/topic", commit } };
  }

  test("is made before initialize, and taken over for a newer commit", async () => {
    const { project, checkout } = await withPullRequest({
      ...TRACING,
      initialize: { script: "ls change.txt >>~/ran" },
    });
    const first = await unasked(project, [runBash(`${TRACE}; git status -sb`)], {
      checkout: { ...checkout, branch: "topic" },
    });
    expect(outputOf(first.results[0])).toBe("change.txt startup\n## topic...origin/topic");

    const commit = await project.repository.commit({ "more.txt": "" }, "topic");
    const { machineId } = await rowOf(first);
    const second = await unasked(project, [runBash(`${TRACE}; git rev-parse HEAD`)], {
      machineId,
      checkout: { ...checkout, commit },
    });
    expect(outputOf(second.results[0])).toBe(`change.txt startup update startup\n${commit}`);
  });

  test("gets its update_after_checkout though the hub restarts in the middle of it", async () => {
    const script = "echo waiting.; until [ -e /tmp/go ]; do sleep 0.05; done; echo update >>~/ran";
    const { project, checkout } = await withPullRequest({ ...TRACING, update_after_checkout: { script } });
    const thread = await bash(project, "true");
    await world.hub.db.update(threads).set({ checkout }).where(eq(threads.id, thread.id));
    await write(thread, "true");
    await waitFor("the script", async () =>
      (await world.events(thread, "setup_output")).some(({ text }) => text.includes("waiting")),
    );
    await world.restart();
    const ends = async () => (await world.events(thread, "setup_ended")).map(({ phase }) => phase).join(" ");
    await waitFor("the second fetch", async () => (await ends()).includes("fetch fetch"));
    await peek(world.hub.machines, await machineIdOf(world, thread), "touch /tmp/go");
    await world.settled(thread);
    expect(await ends()).toMatch(/fetch fetch update_after_checkout startup$/);
    expect(await again(thread, TRACE)).toBe("initialize startup update startup");
  });

  test.each([
    ["another commit", {}, { commit: "1".repeat(40) }, [runBash("true")], "it is at"],
    [
      "changed files, with no tool call",
      { initialize: { script: "echo >>README.md" } },
      {},
      ["Looks fine."],
      "M README.md",
    ],
  ])("fails a review on %s", async (_, scripts, change, script, cause) => {
    const { project, checkout } = await withPullRequest(scripts);
    const review = await unasked(project, script, { trust: "review", checkout: { ...checkout, ...change } });
    expect(review).toMatchObject({ status: "failed", failure: expect.stringContaining(cause) });
  });
});

describe("variables", () => {
  const SHOW = 'echo "$A $B $C $(printenv ONLY || echo unset) $script"; cat ~/setup-saw';

  test("the narrower scope wins, setup-only ones stay out of the shell, and each trust level gets its own", async () => {
    const project = await world.project();
    await save(project, { initialize: { script: 'echo "setup:$ONLY" >~/setup-saw' } });
    const plain = { sensitive: false };
    for (const name of ["A", "B", "C", "script"]) await set(project, name, "shared", plain);
    for (const name of ["B", "C"]) await set(project, name, "personal", { ...plain, scope: "personal" });
    await set(project, "A", "", { ...plain, scope: "personal" });
    await set(project, "ONLY", "only", { ...plain, setupOnly: true });
    const thread = await bash(project, SHOW);
    await set(project, "C", "thread", { ...plain, scope: "thread", threadId: thread.code });

    expect(await again(thread, SHOW)).toBe("shared personal thread unset shared\nsetup:only");
    const seenWith = async (trust) => outputOf((await unasked(project, [runBash(SHOW)], { trust })).results[0]);
    expect(await seenWith("review")).toBe("shared shared shared unset shared\nsetup:only");
    expect(await seenWith("outsider")).toBe("   unset \nsetup:");
  });

  test("a sensitive value is never stored, shown, sent to the model or pushed", async () => {
    const project = await world.project();
    const value = "tok/en+with spaces-4f9a2c";
    expect(JSON.stringify(await set(project, "TOKEN", value))).not.toContain("4f9a2c");
    await set(project, "LATER", "");
    await expect(save(project, { startup: { script: `login "${value}"` } })).rejects.toThrow("Write $NAME");
    await save(project, { startup: { script: 'echo "$TOKEN"; printf %s "$TOKEN" | base64; false' } });
    const push = 'git switch -qc leak; echo "$TOKEN" | tee file; git add .; git commit -qm leak; git push';
    const thread = await world.run(project, [runBash(push), callTool("list_variables", {})]);
    await world.call("threads.continue", { threadId: thread.code, text: `It is ${value}` });
    await world.settled(thread);

    expect(thread.results[0].text).toMatch(/^\[secret\]\n.*contains the value of a secret/s);
    expect(JSON.parse(thread.results[1].text).variables).toMatchObject([
      { name: "LATER", isEmpty: true },
      { name: "TOKEN", isEmpty: false, sensitive: true },
    ]);
    const outputs = await world.events(thread, "setup_output");
    expect(outputs.map(({ text }) => text).join("")).toBe("[secret]\n[secret]\n");
    const stored = await world.hub.db.execute(
      sql`select t::text from variables t union all select t::text from entries t union all select t::text from messages t`,
    );
    expect(JSON.stringify([stored, world.model.requestsWith(thread.cue)])).not.toContain("4f9a2c");
  });

  test("an empty value leaves a variable that is filled in as it is", async () => {
    const project = await world.project();
    await set(project, "NPM_TOKEN", "stored-token");
    await world.call("variables.import", { projectId: project.key, content: "NPM_TOKEN=\nNEW=", sensitive: false });
    expect((await world.call("variables.list", { projectId: project.key })).variables).toMatchObject([
      { name: "NEW", isEmpty: true },
      { name: "NPM_TOKEN", isEmpty: false, sensitive: true },
    ]);
  });

  test("names that would break the shell are refused, and a value too short to mask is pointed out", async () => {
    const project = await world.project();
    await expect(set(project, "PATH", "/bin")).rejects.toThrow("belongs to the machine's shell");
    await expect(set(project, "A; rm", "x")).rejects.toThrow("letters, digits and underscores");
    await expect(set(project, "BIG", "x".repeat(20_000))).rejects.toThrow("over 16 KiB");
    expect((await set(project, "PORT", "3000")).warnings).toEqual([expect.stringContaining("PORT is not masked")]);
  });

  test("another person's message is held while a thread carries personal variables", async () => {
    const project = await world.project();
    await set(project, "MINE", "personal-value", { scope: "personal" });
    const thread = await world.run(project, ["Done."]);
    const { token } = await world
      .call("users.create", { name: "Second" })
      .then(({ id }) => world.call("tokens.create", { userId: id, name: "test" }));
    expect(await world.call("variables.list", { projectId: project.key }, token)).toEqual({ variables: [] });
    await expect(
      world.call("variables.set", { projectId: project.key, threadId: thread.code, name: "A", value: "b" }, token),
    ).rejects.toThrow("Only the owner");
    const { messageId } = await world.call("threads.continue", { threadId: thread.code, text: "print it" }, token);
    expect(await world.inspect(thread)).toMatchObject({ status: "idle", needsPerson: true });
    await world.call("messages.allow", { messageId });
    await world.settled(thread);
    expect(world.model.requestsWith(thread.cue).at(-1).latest).toContain("print it");
  });

  test("no machine starts when a value cannot be decrypted", async () => {
    const project = await world.project();
    await set(project, "BROKEN", "some-value");
    await world.hub.db
      .update(variables)
      .set({ sealedValue: "AAAA".repeat(20) })
      .where(sql`name = 'BROKEN'`);
    const thread = await bash(project, "true");
    expect(thread).toMatchObject({ status: "failed", failure: expect.stringMatching(/BROKEN.*ROUSE_SECRET_KEY/) });
    expect(await world.hub.machines.list()).not.toContain((await rowOf(thread)).machineId);
  });
});

describe("the agent", () => {
  const writeSetup = (project) =>
    callTool("set_environment", {
      baseVersion: 0,
      repositories: {
        [project.repository.name]: {
          initialize: { script: "echo installed | tee ~/tool" },
          commands: { test: "cat ~/tool" },
        },
      },
    });

  test("sets a project up, tries it, and builds a snapshot that the next thread starts from", async () => {
    const project = await world.project();
    const thread = await world.run(project, [
      callTool("get_environment", {}),
      writeSetup(project),
      callTool("try_environment", {}),
      callTool("run_command", { name: "test" }),
      callTool("run_command", { name: "lint" }),
      callTool("configure_snapshots", { enabled: true }),
      callTool("build_snapshot", {}),
    ]);
    expect(thread.results.map(({ isError }) => isError)).toEqual([false, false, false, false, true, false, false]);
    expect(thread.results[2].text).toBe("initialize succeeded.\ninstalled\nThere is no startup script.");
    expect(thread.results[4].text).toContain("It has: test.");
    expect((await world.call("environments.history", { projectId: project.key })).versions).toMatchObject([
      { threadCode: thread.code },
    ]);

    await built("snapshots", project);
    const next = await world.run(project, [callTool("run_command", { name: "test" })]);
    expect(outputOf(next.results[0])).toBe("installed");
    expect(await world.events(next, "machine_created")).toMatchObject([{ fromSnapshot: true }]);
    expect(systemPromptOf(next)).toContain("- test, in");
  });

  test.each([
    ["approve", 1],
    ["decline", 0],
  ])("needs a confirmation in a turn that no person started: %s", async (answer, version) => {
    const project = await world.project();
    const thread = await unasked(project, [writeSetup(project)]);
    const versionNow = async () => (await world.call("environments.inspect", { projectId: project.key })).version;
    expect([thread.status, await versionNow()]).toEqual(["waiting", 0]);
    const needing = await world.call("threads.list", { projectId: project.key, needsPerson: true });
    expect(needing.threads).toMatchObject([{ code: thread.code, needsPerson: true }]);

    const [{ id: confirmationId }] = (await world.call("confirmations.list", { threadId: thread.code })).confirmations;
    await world.call(`confirmations.${answer}`, { confirmationId });
    await expect(world.call("confirmations.approve", { confirmationId })).rejects.toMatchObject({ code: "CONFLICT" });
    expect([(await world.settled(thread)).status, await versionNow()]).toEqual(["idle", version]);
    expect(world.model.requestsWith(thread.cue).at(-1).latest).toContain(
      `Admin ${answer}d your call of set_environment`,
    );
  });

  test("changes nothing from a review, or in another project", async () => {
    const [project, other] = [await world.project(), await world.project()];
    const review = await unasked(project, [writeSetup(project)], { trust: "review" });
    expect(review.results[0].text).toBe("There is no tool named set_environment.");
    const thread = await world.run(project, [callTool("get_environment", { projectId: other.key })]);
    expect(thread.results[0]).toMatchObject({ isError: true, text: expect.stringContaining(`${project.key} alone`) });
  });
});

test("the machines of abandoned threads sleep and are removed in the end, and such a thread can go on", async () => {
  const thread = await bash(await world.project(), "touch ~/left");
  world.clock.advance(HOUR_MS);
  await waitFor(
    "sleep",
    async () => (await world.hub.db.execute(sql`select from machines where is_awake`)).length === 0,
  );
  world.clock.advance(14 * DAY_MS);
  await waitFor("removal", async () => (await world.hub.db.execute(sql`select from machines`)).length === 0);
  expect(await world.hub.machines.list()).toEqual([]);
  expect(await again(thread, "ls ~ .")).not.toContain("left");
});
