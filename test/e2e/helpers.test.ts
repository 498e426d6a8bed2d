import { describe, expect, onTestFinished, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { helperTools } from "../../core/helpers/helper-tools.ts";
import { shownBy } from "../support/slack.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld({ env: { ROUSE_GUARD_DOLLARS: "5" } });

const together = (...answers) => ({ calls: answers.flatMap(({ calls }) => calls) });
/** For a thread that starts with another's history, where counting steps would not work. */
const once =
  (cue, answer) =>
  ({ latest }) =>
    latest.includes(cue) ? answer : "Done.";
const cueOnce = (answer) => {
  const cue = world.cue([]);
  world.model.script(cue, once(cue, answer));
  return cue;
};
const idle = (thread) =>
  waitFor(`${thread.code} to be idle`, async () => {
    const state = await world.inspect(thread);
    return state.status === "idle" && state;
  });
const said = async (thread) => (await world.events(thread, "message")).map(({ text }) => text);
const unread = async ({ code }) =>
  (await world.call("messages.list", { threadId: code })).messages.map(({ text }) => text);

async function addMember(name) {
  const { id } = await world.call("users.create", { name });
  return { id, token: (await world.call("tokens.create", { name, userId: id })).token };
}

describe("side chats and forks", () => {
  test("they know the conversation, leave the original working, and share its machine only as a side chat of one's own", async () => {
    const original = await world.dispatch(await world.project(), [
      runBash("echo draft >notes.txt"),
      runBash("until [ -e /tmp/go ]; do sleep 0.05; done"),
    ]);
    await waitFor("the second command", async () => (await world.events(original, "assistant")).length === 2);
    const branch = async (operation, token) => {
      const cue = cueOnce(runBash("cat notes.txt"));
      const thread = await world.call(operation, { threadId: original.code, text: cue, quote: "a passage" }, token);
      return {
        ...(await world.settled(thread)),
        seen: world.model.requestsWith(cue)[0].text,
        result: (await world.results(thread))[0],
      };
    };
    const [side, fork, othersSide] = await Promise.all([
      branch("threads.side"),
      branch("threads.fork"),
      branch("threads.side", (await addMember("Second")).token),
    ]);

    for (const { seen } of [side, fork, othersSide])
      expect(seen).toMatch(new RegExp(`${original.cue}.*> a passage`, "s"));
    expect([side, fork, othersSide].map(({ result }) => result.exitCode)).toEqual([0, 1, 1]);
    expect(await world.events(fork, "warning")).toEqual([]);
    expect(fork.title).toBe(`Fork of ${original.cue}`);
    expect((await said(fork)).join()).not.toContain(original.cue);
    expect(await world.inspect(original)).toMatchObject({ status: "working", children: { length: 3 } });
    await world.call("threads.continue", { threadId: side.code, text: cueOnce(runBash("touch /tmp/go")) });
    await idle(original);
    expect(await said(original)).toEqual([original.cue]);
  });

  test("a fork with a summary is not shown the conversation itself", async () => {
    const original = await world.run(await world.project(), ({ body }) =>
      body.tools ? "The long story." : "In short: all is well.",
    );
    const cue = world.cue([]);
    const fork = await world.call("threads.fork", { threadId: original.code, summary: true, text: cue });
    await world.settled(fork);
    await world.call("threads.continue", { threadId: fork.code, text: "more" });
    await world.settled(fork);
    const seen = world.model
      .requestsWith(cue)
      .map(({ text }) => [text.includes("In short"), text.includes("long story")]);
    expect(seen).toEqual([
      [true, false],
      [true, false],
    ]);
  });

  test("a fork of a fork sees the whole line, and nothing that came after it branched", async () => {
    const original = await world.run(await world.project(), []);
    const fork = await world.call("threads.fork", { threadId: original.code, text: "first branch" });
    await world.settled(fork);
    await world.call("threads.continue", { threadId: original.code, text: "too late" });
    const cue = world.cue([]);
    await world.settled(await world.call("threads.fork", { threadId: fork.code, text: cue }));
    const [{ text }] = world.model.requestsWith(cue);
    expect(text).toMatch(new RegExp(`${original.cue}.*first branch`, "s"));
    expect(text).not.toContain("too late");
  });
});

describe("subagents", () => {
  test("they get their prompt alone and the machine that was picked, and two that finish together are both read", async () => {
    const finish = Promise.withResolvers();
    const child = (machine) => {
      const cue = world.cue([
        runBash("cat shared.txt"),
        ({ latest }) => finish.promise.then(() => `${machine} saw ${latest.includes("Exit code 0")}.`),
      ]);
      return { cue, ...callTool("start_subagent", { prompt: cue, machine }) };
    };
    const children = [child("same"), child("fresh")];
    const parent = await world.run(await world.project(), [
      runBash("echo x >shared.txt"),
      together(...children),
      "Waiting.",
    ]);
    expect(parent).toMatchObject({ status: "waiting", waitingOn: [{ kind: "subagent" }, { kind: "subagent" }] });
    await waitFor("both to reach their answer", () =>
      children.every(({ cue }) => world.model.requestsWith(cue).some(({ step }) => step === 1)),
    );
    finish.resolve();
    await idle(parent);

    expect(
      (await said(parent))
        .slice(1)
        .map((text) => text.split("\n")[1])
        .sort(),
    ).toEqual(["fresh saw false.", "same saw true."]);
    for (const { cue } of children) expect(world.model.requestsWith(cue)[0].text).not.toContain(parent.cue);
  });

  test("a start that is taken up after a crash finds the helper that it had made", async () => {
    const input = { prompt: world.cue(["Helped."]), machine: "same" };
    const parent = await world.run(await world.project(), [callTool("start_subagent", input), "Waiting."]);
    const [{ code, parent_id: id, key }] = await world.hub.db.$client`select code, parent_id, key
      from threads join messages on thread_id = threads.id where text = ${input.prompt}`;
    const { recover } = helperTools.find(({ name }) => name === "start_subagent");
    const { content } = await recover(input, { hub: world.hub, thread: { id }, callId: key.replace("thread:", "") });
    expect(content).toContain(`Started ${code}.`);
    await idle(parent);
  });

  test("one that waits reports when it has finished, and one that asks reports at once", async () => {
    const patient = world.cue([callTool("set_timer", { seconds: 600, note: "" }), "Not yet.", "Now done."]);
    const blocked = world.cue(["Which database?", "Used the first."]);
    const starts = [patient, blocked].map((prompt) => callTool("start_subagent", { prompt }));
    const parent = await world.dispatch(await world.project(), ({ latest, step }) => {
      const asker = /(\S+) cannot go on/.exec(latest)?.[1];
      if (step === 0) return together(...starts);
      return asker ? callTool("message_thread", { code: asker, text: "the first" }) : "Noted.";
    });
    await waitFor("the answer", async () => (await said(parent)).join().includes("Used the first."));
    expect((await world.settled(parent)).waitingOn).toMatchObject([{ label: expect.stringContaining(patient) }]);
    await waitFor("the interim report", async () =>
      [...(await unread(parent)), ...(await said(parent))].join().includes("Not yet."),
    );
    world.clock.advance(600_000);
    await idle(parent);
    const reports = await world.events(parent, "message");
    expect(reports.find(({ text }) => text.includes("Not yet.")).mode).toBe("context");
    expect(reports.at(-1).text).toContain("has finished:\nNow done.");
  });

  test("their cost counts toward the parent's guard", async () => {
    const prompt = world.cue([{ text: "That was dear.", outputTokens: 400_000 }]);
    const parent = await world.dispatch(await world.project(), [callTool("start_subagent", { prompt }), "Waiting."]);
    await waitFor("the pause", async () => (await world.inspect(parent)).paused);
    expect((await world.events(parent, "turn_ended")).at(-1).text).toMatch(/spent \$6\./);
  });

  test("what one says while it is at work does not wake its parent, and is read with its report", async () => {
    const slow = gate("Dug it up.");
    const inner = world.cue([slow.step]);
    const prompt = world.cue([callTool("start_subagent", { prompt: inner }), "Halfway.", "All done."]);
    const parent = await world.run(await world.project(), [callTool("start_subagent", { prompt }), "Waiting."]);
    await waitFor("the interim report", async () => (await unread(parent)).join().includes("Halfway."));
    expect((await world.inspect(parent)).status).toBe("waiting");
    expect(await world.events(parent, "turn_started")).toHaveLength(1);
    slow.open();
    await idle(parent);
    expect(world.model.requestsWith(parent.cue).slice(2)).toMatchObject([
      { latest: expect.stringMatching(/still at work.*Halfway.*has finished.*All done/s) },
    ]);
  });

  test("one that is archived while it waits tells its parent", async () => {
    const below = gate();
    onTestFinished(below.open);
    const waits = [
      callTool("set_timer", { seconds: 6000, note: "" }),
      callTool("start_subagent", { prompt: world.cue([below.step]) }),
    ];
    const prompt = world.cue([together(...waits), "Later."]);
    const parent = await world.run(await world.project(), [callTool("start_subagent", { prompt }), "Waiting."]);
    await waitFor("the interim report", async () => (await unread(parent)).length > 0);
    await world.call("threads.archive", { threadId: parent.children[0].code });
    await idle(parent);
    expect((await said(parent)).slice(2)).toEqual([expect.stringContaining("cannot go on:\nA person archived it.")]);
  });

  test("depth and fan-out have limits", async () => {
    const project = await world.project();
    const cue = world.cue(({ step }) => (step === 0 ? callTool("start_subagent", { prompt: cue }) : "Done."));
    await world.call("threads.dispatch", { projectId: project.key, text: cue });
    await waitFor("the deepest to be refused", () => world.model.requestsWith("3 deep at most")[0]);
    expect((await world.call("threads.list", { projectId: project.key })).threads).toHaveLength(4);

    const held = gate();
    const start = callTool("start_subagent", { prompt: world.cue([held.step]) });
    const { results } = await world.run(project, [together(...Array(11).fill(start))]);
    held.open();
    expect(results.filter(({ isError }) => isError)).toMatchObject([{ text: expect.stringContaining("10 helpers") }]);
  });
});

test("only a Captain has a crew, which it starts, lists and stops", async () => {
  const project = await world.project();
  const held = gate();
  const brief = world.cue([held.step]);
  const script = [
    callTool("start_crew_thread", { brief }),
    callTool("list_crew", {}),
    () => held.reached.then(() => callTool("stop_thread", { code: `${project.key}-2` })),
  ];
  const captain = await world.dispatch(project, script, { captain: true });
  await waitFor("the crew's report", async () => (await said(captain)).join().includes("Stopped."));
  expect((await world.results(captain))[1].text).toMatch(new RegExp(`${project.key}-2 \\(\\w+\\): ${brief}`));
  expect((await idle(captain)).children).toMatchObject([{ kind: "crew" }]);

  const plain = await world.run(project, [callTool("start_crew_thread", { brief })]);
  expect(plain.results[0].text).toBe("There is no tool named start_crew_thread.");
});

test("a person's word to a Captain resumes its paused crew, and the crew's own helpers", async () => {
  const project = await world.project();
  const [crew, subagent] = [2, 3].map((number) => ({ code: `${project.key}-${number}` }));
  const passOn = (code) => callTool("message_thread", { code, text: "carry on" });
  const dear = world.cue([{ ...runBash("true"), outputTokens: 400_000 }, "Finished after all."]);
  const follow = (first, below) => (request) =>
    request.step === 0 ? first : request.latest.includes("carry on") ? passOn(below.code) : "Noted.";
  const brief = world.cue(follow(callTool("start_subagent", { prompt: dear, machine: "fresh" }), subagent));
  const captain = await world.dispatch(project, follow(callTool("start_crew_thread", { brief }), crew), {
    captain: true,
  });
  await waitFor("the pause to reach the top", async () => (await world.inspect(captain)).paused);
  await waitFor(
    "all three to pause",
    async () => (await world.inspect(crew)).paused && (await world.inspect(subagent)).paused,
  );

  await world.call("threads.continue", { threadId: captain.code, text: "carry on" });
  await waitFor("the report", async () => (await said(crew)).join().includes("Finished after all."));
  expect((await world.inspect(subagent)).paused).toBe(false);
});

describe("other threads", () => {
  test("reading, searching and saving one does not wake it", async () => {
    const project = await world.project();
    const other = await world.run(project, [runBash("echo evidence"), "The migrations were racing."]);
    const { code } = other;
    const { results } = await world.run(project, [
      together(callTool("read_thread", { code }), callTool("read_thread", { code, search: "race migration" })),
      callTool("read_thread", { code, saveTo: "/tmp/other.md" }),
      runBash("cat /tmp/other.md"),
    ]);
    expect(results[0].text).toMatch(/Owner: Admin\. Status: idle.*evidence.*racing/s);
    expect(results[1].text.match(/^#\d+ .*/gm)).toEqual([
      expect.stringContaining("agent: The migrations were racing."),
    ]);
    expect(results[3].text).toMatch(/evidence.*racing/s);
    expect((await world.inspect(other)).status).toBe("idle");
    expect(await world.events(other, "turn_started")).toHaveLength(1);
  });

  test("the agent sees only what its person can see", async () => {
    const member = await addMember("Limited");
    const hidden = await world.run(await world.project({ members: [] }), []);
    const cue = world.cue([
      together(
        callTool("read_thread", { code: hidden.code }),
        callTool("message_thread", { code: hidden.code, text: "hi" }),
      ),
    ]);
    const thread = await world.call(
      "threads.dispatch",
      { projectId: (await world.project()).key, text: `${cue} see ${hidden.code}` },
      member.token,
    );
    await world.settled(thread);
    const refusal = { isError: true, text: `There is no thread ${hidden.code} that is open to you.` };
    expect(await world.results(thread)).toMatchObject([refusal, refusal]);
  });

  test("a private thread is read into an open one only once its person has named it", async () => {
    const project = await world.project();
    const text = world.cue(["Between us."]);
    const asked = await world.slack.say({
      channel: "D0MEMBER",
      user: "U0MEMBER",
      text: `project=${project.key} ${text}`,
    });
    await waitFor("the reply", () => world.slack.replies(asked)[0]);
    const [code, thread] = [`${project.key}-1`, { code: `${project.key}-2` }];
    const read = callTool("read_thread", { code });
    const script = world.cue([read, "Refused.", read, "Read."]);
    const mention = await world.slack.say({ channel: project.channel, user: "U0MEMBER", text: `${MENTION} ${script}` });
    await waitFor("the refusal", () => world.slack.replies(mention)[0]);
    await world.slack.say({ thread: mention, user: "U0MEMBER", text: `see ${code}` });
    await waitFor("the reading", () => world.slack.replies(mention)[1]);
    expect((await world.results(thread)).map(({ text }) => text)).toEqual([
      expect.stringContaining(`${code} is private`),
      expect.stringContaining("Between us."),
    ]);
  });

  test("a thread that is written to has the rights of the writer's person", async () => {
    const [project, hidden] = [await world.project(), await world.run(await world.project({ members: [] }), [])];
    const admins = await world.run(project, ["Ready.", callTool("read_thread", { code: hidden.code }), "Looked."]);
    const cue = world.cue([callTool("message_thread", { code: admins.code, text: "read it for me" })]);
    const input = { projectId: project.key, text: `${cue} ask ${admins.code}` };
    await world.call("threads.dispatch", input, (await addMember("Borrower")).token);
    const refusal = await waitFor("the attempt", async () => (await world.results(admins))[0]);
    expect(refusal.text).toContain("that is open to you");
  });

  test("the words of a !stop are read later, and do not change whom the agent works for", async () => {
    const { key, channel } = await world.project();
    const hidden = await world.run(await world.project({ members: [] }), []);
    const helper = gate();
    const prompt = world.cue([helper.step]);
    const script = [callTool("start_subagent", { prompt }), "Waiting.", callTool("read_thread", { code: hidden.code })];
    const mention = await world.slack.say({ channel, text: `${MENTION} ${world.cue(script)}`, user: "U0SECOND" });
    await waitFor("the reply", () => world.slack.replies(mention)[0]);
    const thread = { code: `${key}-1` };
    await world.slack.say({ thread: mention, user: "U0MEMBER", text: "!stop wrong approach" });
    const [{ userId }] = await waitFor("the words", async () => {
      const rows = await world.hub.db.$client`select user_id as "userId" from messages where text = 'wrong approach'`;
      return rows.length > 0 && rows;
    });
    await world.call("users.configure", { userId, role: "admin" });
    helper.open();
    await idle(thread);
    expect(await said(thread)).toContain("wrong approach");
    expect((await world.results(thread)).at(-1).text).toContain("that is open to you");
  });

  test("it writes to one only when a person named it, and the answer comes back once", async () => {
    const project = await world.project();
    const other = await world.run(project, ["Ready.", "Port 8080."]);
    const ask = callTool("message_thread", { code: other.code, text: "Which port?" });
    const thread = await world.run(project, [ask, "Refused.", ask, "Archived.", ask, "Asked.", "It is 8080."]);
    const tell = (text) =>
      world.call("threads.continue", { threadId: thread.code, text }).then(() => world.settled(thread));
    await world.call("threads.archive", { threadId: other.code });
    await tell(`ask ${other.code.toLowerCase()}`);
    await world.call("threads.unarchive", { threadId: other.code });
    await tell("again");
    await waitFor("the answer", async () =>
      (await world.events(thread, "turn_ended")).some(({ text }) => text === "It is 8080."),
    );

    expect((await world.results(thread)).map(({ text }) => text)).toEqual([
      expect.stringContaining("No person has asked"),
      expect.stringContaining("is archived"),
      expect.stringContaining("Sent to"),
    ]);
    await waitFor(
      "the outbox to empty",
      async () => (await world.hub.db.$client`select from outbox where state = 'pending'`).length === 0,
    );
    expect((await world.events(other, "message")).slice(1)).toMatchObject([{ mode: "steer", text: "Which port?" }]);
    expect((await world.inspect(other)).status).toBe("idle");
  });

  test("an answer that has to be waited for comes once, and an earlier wait does not hold one up", async () => {
    const project = await world.project();
    const timer = (seconds) => callTool("set_timer", { seconds, note: "" });
    const other = await world.run(project, [timer(9000), "Ready.", timer(600), "Testing.", "They pass."]);
    const cue = world.cue([callTool("message_thread", { code: other.code, text: "Do the tests pass?" }), "Asked."]);
    const thread = await world.call("threads.dispatch", { projectId: project.key, text: `${cue} ask ${other.code}` });
    await waitFor("the wait", async () => (await world.events(other, "turn_ended")).length === 2);
    await world.settled(thread);
    world.clock.advance(600_000);
    await waitFor("the answer", async () => (await said(thread)).join().includes("They pass."));
    expect((await said(thread)).slice(1)).toEqual([`${other.code} has finished:\nThey pass.`]);
    await world.settled(thread);
    await world.call("threads.stop", { threadId: other.code });
  });

  test("two that ask each other in turn do not wait for each other for ever", async () => {
    const project = await world.project();
    const [first, second] = [1, 2].map((number) => ({ code: `${project.key}-${number}` }));
    const writeTo = ({ code }) => callTool("message_thread", { code, text: "a word" });
    const heardBy = (thread, text) => waitFor(text, async () => (await said(thread)).join().includes(text));
    const reported = () =>
      waitFor("the question", async () =>
        [...(await unread(first)), ...(await said(first))].join().includes("Which branch?"),
      );
    const scripts = [
      ["Ready.", writeTo(second), "Asked.", () => reported().then(() => writeTo(second)), "Told it."],
      [
        "Ready.",
        () =>
          waitFor("the first to wait", async () => (await world.inspect(first)).status === "waiting").then(() =>
            writeTo(first),
          ),
        "Which branch?",
        "It passes on main.",
      ],
    ];
    for (const script of scripts) {
      const text = `${world.cue(script)} with ${first.code} and ${second.code}`;
      await world.settled(await world.call("threads.dispatch", { projectId: project.key, text }));
    }
    await world.call("threads.continue", { threadId: first.code, text: "go" });
    await heardBy(first, "It passes on main.");
    for (const thread of [first, second]) expect((await idle(thread)).waitingOn).toEqual([]);
  });

  test("the asker is told if the thread that it waits for is stopped", async () => {
    const project = await world.project();
    const other = await world.run(project, ["Ready.", callTool("set_timer", { seconds: 9000, note: "" }), "Testing."]);
    const cue = world.cue([callTool("message_thread", { code: other.code, text: "Do the tests pass?" }), "Asked."]);
    const thread = await world.call("threads.dispatch", { projectId: project.key, text: `${cue} ask ${other.code}` });
    await waitFor("the wait", async () => (await world.events(other, "turn_ended")).length === 2);
    await world.call("threads.stop", { threadId: other.code });
    expect(await waitFor("the word", async () => (await said(thread))[1])).toBe(
      `${other.code} cannot go on:\nStopped.`,
    );
  });
});

test("a question still needs its person after a turn with nothing to say", async () => {
  const timer = callTool("set_timer", { seconds: 600, note: "" });
  const thread = await world.run(await world.project(), [timer, "Shall I go ahead?", "", ""]);
  world.clock.advance(600_000);
  await waitFor("the timer's turn", async () => (await world.events(thread, "turn_ended")).length === 2);
  expect((await world.inspect(thread)).needsPerson).toBe(true);
  await world.call("threads.continue", { threadId: thread.code, text: "yes" });
  expect((await world.settled(thread)).needsPerson).toBe(false);
});

test("a Slack status stops saying Waiting when the thread is stopped", async () => {
  const { key, channel } = await world.project();
  const cue = world.cue([callTool("set_timer", { seconds: 6000, note: "look again" }), "Later."]);
  const mention = await world.slack.say({ channel, text: `${MENTION} ${cue}` });
  const status = () => shownBy(world.slack.posted(mention, "status")[0]);
  const shows = (words) => waitFor(words, () => status().includes(words) && status());
  await shows("Waiting on a timer");
  await world.call("threads.stop", { threadId: `${key}-1` });
  expect(await shows("Stopped")).not.toContain("Waiting");
});

describe("messages", () => {
  test("an unread one can be edited, withdrawn or sent now, by its author alone", async () => {
    const held = gate();
    const thread = await world.dispatch(await world.project(), ({ latest, ...request }) =>
      latest.includes("urgent") || request.step > 0 ? "Done." : held.step(request),
    );
    await held.reached;
    const queue = async (text) => world.call("threads.continue", { threadId: thread.code, text, delivery: "queue" });
    const [typo, regret, urgent] = [await queue("teh"), await queue("regret"), await queue("urgent")];
    await expect(world.call("messages.withdraw", regret, (await addMember("Other")).token)).rejects.toThrow(
      "Only the author",
    );
    await world.call("messages.edit", { ...typo, text: "the" });
    await world.call("messages.withdraw", regret);
    await world.call("messages.sendNow", urgent);
    await world.settled(thread);
    expect(await said(thread)).toEqual([thread.cue, "urgent", "the"]);
    await expect(world.call("messages.withdraw", typo)).rejects.toThrow("already been read");
  });

  test("editing one that was read goes on from there, and keeps the earlier version", async () => {
    const thread = await world.run(await world.project(), ({ latest }) => `Re: ${/use (\w+)/.exec(latest)?.[1]}`);
    const { messageId } = await world.call("threads.continue", { threadId: thread.code, text: "use tabs" });
    await world.settled(thread);
    await world.call("messages.edit", { messageId, text: "use spaces" });
    await world.settled(thread);
    const { text } = world.model.requestsWith(thread.cue).at(-1);
    expect([text.includes("use spaces"), text.includes("tabs")]).toEqual([true, false]);
    expect(await said(thread)).toEqual([thread.cue, "use tabs", "use spaces"]);
  });

  test("an attached image goes to the model, and a file onto the machine", async () => {
    const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
    const uploads = [
      { name: "shot", base64: png },
      { name: "../it's.log", base64: btoa("boom") },
    ];
    const attachmentIds = await Promise.all(
      uploads.map(async (upload) => (await world.call("attachments.upload", upload)).id),
    );
    const read = ({ latest }) => callTool("read_file", { path: /Attached: (.*log)\]/.exec(latest)[1] });
    const thread = await world.run(await world.project(), [read], { attachmentIds });
    expect(JSON.stringify(world.model.requestsWith(thread.cue)[0].body.messages)).toContain(png);
    expect(thread.results[0].text).toBe("boom");
  });
});
