import { describe, expect, onTestFinished, test } from "vitest";
import { callTool } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { DAY_MS, MINUTE_MS } from "../../core/clock.ts";
import { shownBy, useSlack } from "../support/slack.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();
const { ask, drained, project, quiet, sql, threadOf } = useSlack(world);

const timer = callTool("set_timer", { seconds: 600, note: "" });
const replies = (mention) => world.slack.replies(mention);
const replied = (mention, text) => waitFor(text, () => replies(mention).some((reply) => reply.includes(text)));
const said = async (thread) => (await world.events(thread, "message")).map(({ text }) => text);

async function start(script, utterance = {}) {
  const { key } = await project();
  const { cue, mention } = await ask(script, { text: `project=${key}`, ...utterance });
  await waitFor("the first reply", () => replies(mention)[0]);
  return { ...(await threadOf(mention)), cue, mention };
}

describe("where a turn answers", () => {
  test("after a timer and then a subagent, it is where the person asked", async () => {
    const helper = gate("Found.");
    const subagent = callTool("start_subagent", { prompt: world.cue([helper.step]) });
    const report = ({ latest }) => (latest.includes("Found.") ? "The result." : "");
    const thread = await start(["Ready.", timer, "Later.", subagent, report, report]);
    const joined = await world.slack.say({ channel: "D0MEMBER", text: `thread=${thread.code} test it` });
    await replied(joined, "Later.");
    world.clock.advance(10 * MINUTE_MS);
    await waitFor("the timer's turn", async () => (await world.events(thread, "turn_ended")).length === 3);
    helper.open();
    await replied(joined, "The result.");
    await quiet();
    expect([replies(thread.mention), replies(joined)]).toEqual([["Ready."], ["Later.", "The result."]]);
  });

  test("after a wait for another agent's answer that began in the app, it is in the app alone", async () => {
    const answering = gate("Port 8080.");
    const other = await world.run(await project(), ["Ready.", answering.step]);
    const question = callTool("message_thread", { code: other.code, text: "Which port?" });
    const thread = await start(["Ready.", question, "Asked.", "It is 8080."]);
    await world.call("threads.continue", { threadId: thread.code, text: `ask ${other.code}` });
    expect((await world.settled(thread)).waitingOn).toMatchObject([{ kind: "answer", key: other.code }]);
    answering.open();
    await waitFor("the last turn", async () => (await world.events(thread, "turn_ended")).length === 3);
    await quiet();
    expect([(await world.inspect(thread)).status, replies(thread.mention)]).toEqual(["idle", ["Ready."]]);
  });

  test("one that nobody asked for still ends at home when someone writes from elsewhere", async () => {
    const working = gate();
    onTestFinished(working.open);
    const thread = await start([
      timer,
      "Later.",
      ({ latest }) => (latest.includes("hurry") ? "Hurried." : working.step()),
    ]);
    world.clock.advance(10 * MINUTE_MS);
    await working.reached;
    await world.call("threads.continue", { threadId: thread.code, text: "hurry" });
    await replied(thread.mention, "Hurried.");
    await quiet();
    expect(world.slack.posted(thread.mention, "status").map(shownBy).join()).not.toContain("[Stop]");
  });

  test("what it says to another agent while it waits is not posted at its home", async () => {
    const other = await start(["Ready.", timer, "Testing for you.", "They pass."]);
    const cue = world.cue([callTool("message_thread", { code: other.code, text: "Do the tests pass?" }), "Asked."]);
    const asker = await world.call("threads.dispatch", { projectId: other.project_id, text: `${cue} ${other.code}` });
    await waitFor("the wait", async () => (await world.events(other, "turn_ended")).length === 2);
    await quiet();
    world.clock.advance(10 * MINUTE_MS);
    await waitFor("the answer", async () => (await said(asker)).join().includes("They pass."));
    await quiet();
    expect(replies(other.mention)).toEqual(["Ready."]);
  });

  test("an agent whose question is still unread is told when the other thread is archived", async () => {
    const busy = gate();
    onTestFinished(busy.open);
    const other = await world.dispatch(await project(), [busy.step]);
    await busy.reached;
    const cue = world.cue([callTool("message_thread", { code: other.code, text: "Which port?" }), "Asked."]);
    const asker = await world.call("threads.dispatch", {
      projectId: (await project()).key,
      text: `${cue} ${other.code}`,
    });
    await world.settled(asker);
    await world.call("threads.archive", { threadId: other.code });
    await quiet();
    await waitFor("the word", async () => (await said(asker))[1]);
    expect((await said(asker)).slice(1)).toEqual([`${other.code} cannot go on:\nA person archived it.`]);
  });

  test("a cap's warning that a subagent sets off goes to its parent's people", async () => {
    const capped = await world.project({ repositories: [] });
    await world.call("caps.set", { scope: "project", projectId: capped.key, dollars: 7 });
    const dear = { ...callTool("read_thread", { code: "NONE-1" }), outputTokens: 400_000 };
    const parentEnds = gate("Waiting.");
    const prompt = world.cue([() => parentEnds.reached.then(() => dear)]);
    const { mention } = await ask([callTool("start_subagent", { prompt }), parentEnds.step], {
      channel: capped.channel,
    });
    await replied(mention, "monthly spending cap");
    parentEnds.open();
    await quiet();
    expect(replies(mention)[0]).toMatch(/^This project has used 80%[^$]*$/);
  });
});

describe("private threads", () => {
  test("a direct message is read into a private channel only once its person has named it", async () => {
    const direct = await start(["Between us."], { channel: "D0MEMBER" });
    const sameChannel = await start(["For the team."], { channel: "G0TEAM" });
    const read = ({ code }) => callTool("read_thread", { code });
    const script = [read(sameChannel), read(direct), "Refused.", read(direct), "Read."];
    const reader = await start(script, { channel: "G0TEAM" });
    await world.slack.say({ thread: reader.mention, text: `see ${direct.code}` });
    await replied(reader.mention, "Read.");
    const seen = world.model.requestsWith(reader.cue).map(({ latest }) => latest);
    expect([seen[1], seen[2], seen[4]]).toEqual(
      ["For the team.", `${direct.code} is private`, "Between us."].map((text) => expect.stringContaining(text)),
    );
  });

  test("one that !new has replaced in its channel is still heard there, so it reads no direct message", async () => {
    const direct = await start(["Between us."], { channel: "D0MEMBER" });
    const held = gate(callTool("read_thread", { code: direct.code }));
    const old = await start(["Here.", held.step], { channel: "G0TEAM" });
    await world.slack.say({ thread: old.mention, text: "go on" });
    await held.reached;
    await world.slack.say({ thread: old.mention, text: `!new ${world.cue([])}` });
    await drained();
    held.open();
    await quiet();
    expect(world.model.requestsWith(old.cue).at(-1).latest).toContain(`${direct.code} is private`);
  });

  test("someone who joins one can have its agent answer a subagent from before", async () => {
    const prompt = world.cue(["Which database?", "Used the first."]);
    let helperCode = "";
    const parent = await start(
      ({ step, latest }) => {
        helperCode ||= /Started (\S+)\./.exec(latest)?.[1] ?? "";
        if (step === 0) return callTool("start_subagent", { prompt });
        if (latest.includes("take the first"))
          return callTool("message_thread", { code: helperCode, text: "the first" });
        return latest.includes("Used the first.") ? "All done." : "Noted.";
      },
      { channel: "G0TEAM" },
    );
    await waitFor("the question", () =>
      world.model.requestsWith(parent.cue).some(({ text }) => text.includes("Which database?")),
    );
    await quiet();
    await world.slack.say({ thread: parent.mention, user: "U0SECOND", text: "take the first" });
    await replied(parent.mention, "All done.");
    const [{ participants }] = await sql`select participants from threads where code = ${helperCode}`;
    expect(participants).toEqual((await threadOf(parent.mention)).participants);
  });

  test("a subagent may not watch a private channel that its parent may not", async () => {
    world.slack.workspace.channels.set("G0HR", { name: "hr", members: ["U0MEMBER", "U0CAPY"] });
    const prompt = world.cue([callTool("watch", { kind: "slack", target: "G0HR", note: "n" })]);
    await start([callTool("start_subagent", { prompt }), "Waiting."], { channel: "G0TEAM" });
    const { latest } = await waitFor("the attempt", () =>
      world.model.requestsWith(prompt).find(({ latest }) => latest.includes("G0HR")),
    );
    expect(latest).toContain("G0HR is private");
  });
});

describe("a request that starts no thread at first", () => {
  const inLobby = async () => {
    await world.project({ repositories: [] });
    const asked = await ask(["On it."], { channel: "C0LOBBY" });
    await replied(asked.mention, "Which project");
    await quiet();
    return asked;
  };
  const expired = () =>
    waitFor("what was parked to expire", async () => {
      const overdue =
        await sql`select from deliveries where state = 'parked' and available_at <= ${world.clock.now().toISOString()}`;
      return overdue.length === 0;
    });

  test("waits over a weekend for its project, with what was said after it", async () => {
    const { key } = await project();
    const { mention } = await inLobby();
    await world.slack.say({ thread: mention, text: "!steer and leave production alone" });
    await drained();
    world.clock.advance(3 * DAY_MS);
    await expired();
    await world.slack.say({ thread: mention, text: key });
    await replied(mention, "On it.");
    await quiet();
    expect(await said(await threadOf(mention))).toContain("and leave production alone");
  });

  test.each([
    ["edited", (mention) => world.slack.edit(mention, `${MENTION} the right words`), ["the right words"]],
    ["deleted", (mention) => world.slack.delete(mention), undefined],
  ])("is never read as first written once it is %s", async (_, change, expected) => {
    const { key } = await project();
    const { cue, mention } = await inLobby();
    await change(mention);
    await drained();
    await world.slack.say({ thread: mention, text: key });
    await quiet();
    const thread = await threadOf(mention);
    expect(thread && (await said(thread))).toEqual(expected);
    expect(world.model.requestsWith(cue)).toEqual([]);
  });

  test("keeps its !stop for as long as it waits", async () => {
    const { key } = await project();
    const { mention } = await inLobby();
    const stop = await world.slack.say({ thread: mention, text: "!stop" });
    await drained();
    world.clock.advance(3 * DAY_MS);
    await expired();
    await world.slack.say({ thread: mention, text: key });
    await quiet();
    expect(await sql`select decision from deliveries where key like ${`%${stop.ts}`}`).toEqual([{ decision: "stop" }]);
  });

  test("is not started after a week, and is background to the next mention", async () => {
    const { key } = await project();
    const { cue, mention } = await inLobby();
    world.clock.advance(8 * DAY_MS);
    await expired();
    await world.slack.say({ thread: mention, text: key });
    await replied(mention, "waited too long");
    await world.slack.say({ thread: mention, text: `${MENTION} yes please` });
    await quiet();
    expect(await said(await threadOf(mention))).toEqual([expect.stringContaining(cue), key, "yes please"]);
  });

  test("is background to a second try after a refusal", async () => {
    const closed = await world.project({ repositories: [], members: [] });
    const { cue, mention } = await ask([], { channel: closed.channel, user: "U0SECOND" });
    await drained();
    expect(await threadOf(mention)).toBeUndefined();
    await world.call("projects.configure", { projectId: closed.key, members: null });
    await world.slack.say({ thread: mention, user: "U0SECOND", text: `${MENTION} try again` });
    await quiet();
    expect(await said(await threadOf(mention))).toEqual([expect.stringContaining(cue), "try again"]);
  });
});

test("words that look like a model's name, and name none, leave the thread on the default model", async () => {
  const thread = await start(["Looking."], { text: "vllm crashes with model=meta-llama/Llama-3-8B" });
  expect([thread.model, replies(thread.mention)]).toEqual([null, ["Looking."]]);
  const hints = await sql`select item ->> 'markdown' as text from outbox where item ->> 'type' = 'hint'`;
  expect(hints.map(({ text }) => text)).toEqual([expect.stringContaining("is not a model")]);
});
