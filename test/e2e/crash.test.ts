import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { callWithJson } from "../../apps/cli/hub-client.ts";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { createLocalDriver } from "../../core/machines/local/local-driver.ts";
import { startHubProcess } from "../support/hub-process.ts";
import { messagesByTurn, outcomes, peek, tell, transcriptFaults } from "../support/spine.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld({ ownProcess: true, env: { ROUSE_LEASE_SECONDS: "2", ROUSE_LOG_LEVEL: "warn" } });
const never = new Promise(() => {});
const COMMIT = "git switch -qc work && git commit -q --allow-empty -m work";
const openPullRequest = callTool("open_pull_request", { title: "Work", body: "Why." });
const waitAt = (name) =>
  runBash(`echo ran >>/tmp/${name}; until [ -e /tmp/go ]; do sleep 0.1; done; cat /tmp/${name}; exit 5`);

/** The machine in which `waitAt(name)` is running, seen from outside the hub. */
async function machineAt(name) {
  const { ROUSE_DATA: dataDirectory, ROUSE_CACHE: cacheDirectory } = world.env;
  const driver = createLocalDriver({ dataDirectory, cacheDirectory, allowedRanges: [] });
  const id = await waitFor(`the command ${name}`, async () => {
    for (const id of await driver.list()) if (await peek(driver, id, `[ -e /tmp/${name} ] && echo yes`)) return id;
  });
  return { release: () => peek(driver, id, "touch /tmp/go"), sleep: () => driver.sleep(id) };
}

/** Leaves the next such call unanswered for good, and resolves when it has come. */
function hang(simulator, call, isApplied = false) {
  const { promise, resolve } = Promise.withResolvers();
  simulator.faults.inject({ call, isApplied, hold: () => resolve() ?? never });
  return promise;
}

/** The status message goes first, or it might be the post that hangs. */
async function hangReply(ask, isApplied) {
  const answering = gate();
  const mention = await ask([answering.step]);
  await waitFor("the status", () => world.slack.posted(mention, "status")[0]);
  await Promise.all([hang(world.slack, /chat\.postMessage/, isApplied), answering.open()]);
}

/**
 * Each stage takes a mention of its own to one point and holds it there. It may give what to do while the hub is
 * down, what to do once it is back, and what else must be true at the end.
 */
const STAGES = {
  async "the reply is posted and Slack has not answered"({ ask }) {
    await hangReply(ask, true);
  },
  async "the reply is not yet posted"({ ask }) {
    await hangReply(ask, false);
  },
  async "the model is answering"({ ask }) {
    const reached = Promise.withResolvers();
    const answers = [{ text: "Half", stall: never }, "Done."];
    await Promise.all([reached.promise, ask(() => reached.resolve() ?? answers.shift())]);
  },
  async "the repository is being cloned"({ ask, repository }) {
    const fetching = hang(world.github, new RegExp(`POST /${repository.name}.git/git-upload-pack`));
    await Promise.all([fetching, ask([runBash("echo early"), runBash("cat README.md")])]);
    return { check: (results) => expect(results[1].text).toMatch(/^# Test/) };
  },
  async "a command is running"({ ask }) {
    await ask([waitAt("running")]);
    const { release } = await machineAt("running");
    return { whenBack: release, check: (results) => expect(results).toMatchObject([{ text: "ran\n[Exit code 5.]" }]) };
  },
  async "a command ends while the hub is down"({ ask }) {
    await ask([waitAt("ending")]);
    const { release } = await machineAt("ending");
    return { whenDown: release, check: (results) => expect(results).toMatchObject([{ text: "ran\n[Exit code 5.]" }]) };
  },
  async "a command is running, and its machine goes too"({ ask }) {
    const calls = [...waitAt("lost").calls, ...callTool("write_file", { path: "/tmp/lost", content: "again" }).calls];
    await ask([{ calls }, runBash("cat /tmp/lost")]);
    const unknown = { isError: true, text: expect.stringContaining("outcome is unknown") };
    return {
      whenDown: (await machineAt("lost")).sleep,
      check: (results) => expect(results).toMatchObject([unknown, unknown, { text: "ran\n[Exit code 0.]" }]),
    };
  },
  async "a push has landed and GitHub has not answered"({ ask, repository }) {
    const pushing = hang(world.github, new RegExp(`POST /${repository.name}.git/git-receive-pack`), true);
    const more = runBash("git commit -q --allow-empty -m more && git push -q");
    await Promise.all([pushing, ask([runBash(`${COMMIT} && git push`), more])]);
    return { check: async () => expect(await repository.git("log", "--format=%s", "main..work")).toBe("more\nwork") };
  },
  async "the pull request is open and GitHub has not answered"({ ask, repository }) {
    const opening = hang(world.github, new RegExp(`POST .*${repository.name}/pulls$`), true);
    await Promise.all([opening, ask([runBash(COMMIT), openPullRequest])]);
    return { check: (_results, state) => expect([repository.pulls.length, state.pullRequests.length]).toEqual([1, 1]) };
  },
  async "the delivery is stored and not yet routed"({ ask }) {
    await Promise.all([hang(world.slack, /users\.info/), ask([], "U0SECOND")]);
  },
  async "the reaction is made and the machine is being made"({ ask }) {
    await Promise.all([hang(world.slack, /reactions\.add/, true), ask([runBash("true"), runBash("cat README.md")])]);
    return { check: (results) => expect(results[1].text).toMatch(/^# Test/) };
  },
};

describe("after kill -9, a mention gets one turn and one reply if", () => {
  const cases = {};
  beforeAll(async () => {
    for (const [name, reach] of Object.entries(STAGES)) {
      const { key, channel, repository } = await world.project();
      const held = { code: `${key}-1` };
      const ask = async (script, user) => {
        held.mention = await world.slack.say({ channel, user, text: `${MENTION} ${world.cue(script)}` });
        return held.mention;
      };
      cases[name] = Object.assign(held, await reach({ ask, repository }));
    }
    await world.running.kill();
    for (const { whenDown } of Object.values(cases)) await whenDown?.();
    await world.start();
    for (const { whenBack } of Object.values(cases)) await whenBack?.();
  });

  test.each(Object.keys(STAGES))("%s", async (name) => {
    const { mention, check, ...thread } = cases[name];
    await waitFor("the reply and the reaction", () => mention.reactions && world.slack.replies(mention)[0]);
    const state = await world.settled(thread);
    // Replies leave in order, so a second copy of the first would come before this one.
    world.model.script(`last word ${thread.code}`, () => "Last.");
    await world.slack.say({ thread: mention, text: `last word ${thread.code}` });
    await waitFor("the last reply", () => world.slack.replies(mention).includes("Last."));
    expect(world.slack.replies(mention).filter((text) => /^(Done|Last)\./.test(text))).toHaveLength(2);
    expect((await messagesByTurn(world, thread)).map((read) => read.length)).toEqual([1, 1]);
    expect(transcriptFaults(await world.events(thread))).toEqual([]);
    await check?.(await world.results(thread), state);
  });
});

test("a hub that is stopped leaves its command running, and the next one can interrupt it", async () => {
  const thread = await world.dispatch(await world.project(), [waitAt("handed")]);
  await machineAt("handed");
  await world.restart();
  await tell(world, thread, "enough");
  await world.settled(thread);
  expect(await world.results(thread)).toMatchObject([{ text: expect.stringContaining("interrupted") }]);
  expect(await outcomes(world, thread)).toEqual(["finished"]);
});

test("a worker that was frozen past its lease changes nothing when it goes on", async () => {
  const stale = gate(runBash("touch /tmp/stale"));
  // After the first command, setting the machine up has nothing more to add to the transcript.
  const answers = [() => runBash("true"), stale.step, () => "From the second worker.", () => runBash("ls /tmp/stale")];
  const thread = await world.dispatch(await world.project(), (request) => answers.shift()?.(request) ?? "Done.");
  await stale.reached;
  const frozen = world.running;
  const second = await startHubProcess(world.env);
  onTestFinished(() => second.stop());
  const call = (name) => callWithJson({ url: second.url, token: world.token }, name, `{"threadId":"${thread.code}"}`);

  frozen.child.kill("SIGSTOP");
  stale.open();
  await waitFor("the takeover", async () => (await call("threads.inspect")).status === "idle");
  const { events } = await call("threads.events");
  frozen.child.kill("SIGCONT");
  await waitFor("the refusal", () => frozen.printed.stderr.includes(thread.id));
  expect(await world.events(thread)).toEqual(events);
  expect(events.at(-1).text).toBe("From the second worker.");

  await tell(world, thread, "look");
  await world.settled(thread);
  expect((await world.results(thread))[1].text).toMatch(/No such file/);
});

test("a turn that outlasts its lease period stays the only one", async () => {
  const thread = await world.dispatch(await world.project(), [runBash("sleep 4")]);
  await waitFor("the call", () => world.model.requestsWith(thread.cue)[0]);
  await tell(world, thread, "meanwhile", "steer");
  await world.settled(thread);
  expect(world.model.requestsWith(thread.cue)).toHaveLength(2);
  expect(world.running.printed.stderr).not.toContain(thread.id);
  expect(await messagesByTurn(world, thread)).toEqual([[thread.cue, "meanwhile"]]);
});
