import { LLMock } from "@copilotkit/aimock";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { callTool, runBash } from "../../../apps/demo/simulators/model/simulator.ts";
import { signatureOf } from "../../../apps/demo/simulators/model/wire.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { callModel } from "../../../core/agent/call-model.ts";
import { createModels } from "../../../core/agent/models.ts";
import { fromNow, MINUTE_MS } from "../../../core/clock.ts";
import { readConfig } from "../../../core/config.ts";
import { outcomes, tell, transcriptFaults } from "../../support/spine.ts";
import { gate, useWorld } from "../../support/world.ts";

const WINDOW_TOKENS = 30_000;
const openAi = new LLMock({ port: 0, host: "127.0.0.1" });
const world = useWorld({
  model: { contextTokens: WINDOW_TOKENS },
  env: async () => ({
    ROUSE_MODEL_CONTEXT_TOKENS: String(WINDOW_TOKENS),
    OPENAI_BASE_URL: await openAi.start(),
    OPENAI_API_KEY: "sk-made-up-for-this-test",
  }),
});
afterAll(() => openAi.stop());
let project = null;
beforeAll(async () => {
  project = await world.call("projects.create", { key: "M" });
});

const HELLO = { messages: [{ role: "user", content: "Hello", timestamp: 0 }] };
const cheapCall = callTool("no_such_tool", {});
const isSummaryRequest = ({ body }) => !body.tools?.length;
function failNext(status, type, message, { times = 1, headers = {} } = {}) {
  const answer = { status, headers, body: { type: "error", error: { type, message } } };
  world.model.faults.inject({ call: /messages/, times, answer });
}

describe("failures", () => {
  test.each([
    [529, "overloaded_error", "Overloaded"],
    [429, "rate_limit_error", "This request would exceed your rate limit"],
    [500, "api_error", "Internal server error"],
  ])("%d %s is tried again", async (status, type, message) => {
    failNext(status, type, message);
    const thread = await world.run(project, ["Through."]);
    expect(await world.events(thread, "turn_ended")).toMatchObject([{ outcome: "finished", text: "Through." }]);
    expect(await world.events(thread, "warning")).toMatchObject([{ text: expect.stringContaining(message) }]);
  });

  test("a stream that breaks off is tried again, and its call is not run", async () => {
    const broken = () => ({ ...runBash("echo twice"), stall: Promise.reject(new Error("cut on purpose")) });
    const answers = [broken, () => "Whole."];
    const thread = await world.run(project, () => answers.shift()());
    expect(thread).toMatchObject({ status: "idle", results: [] });
    expect(await world.events(thread, "assistant")).toHaveLength(1);
  });

  test("a stop ends the trying", async () => {
    failNext(529, "overloaded_error", "Overloaded", { times: 99 });
    const thread = await world.dispatch(project, []);
    await waitFor("the warning", async () => (await world.events(thread, "warning"))[0]);
    await world.call("threads.stop", { threadId: thread.code });
    await world.settled(thread);
    expect(await outcomes(world, thread)).toEqual(["stopped"]);
  });

  test("the trying ends a quarter of an hour after the first failure, however few attempts that took", async () => {
    const thread = await world.run(project, []);
    const real = await world.hub.models.find();
    let calls = 0;
    const call = (...given) => {
      calls++;
      return real.call(...given);
    };
    // Moving the hub's own clock would end a turn's lease.
    const hub = { ...world.hub, clock: { now: () => fromNow(world.clock, calls * 8 * MINUTE_MS) } };
    failNext(529, "overloaded_error", "Overloaded", { times: 99 });
    const calling = callModel(
      { hub, thread, masker: hub.masker },
      { ...real, call },
      HELLO,
      new AbortController().signal,
      "quiet",
    );
    await expect(calling).rejects.toThrow("Overloaded");
    expect(calls).toBe(3);
  });

  test("a wrong key fails the turn and names the setting; the next message tries again", async () => {
    failNext(401, "authentication_error", "invalid x-api-key");
    const thread = await world.run(project, []);
    expect(thread).toMatchObject({ status: "failed", failure: expect.stringContaining("ANTHROPIC_API_KEY") });
    await tell(world, thread, "mended");
    expect(await world.settled(thread)).toMatchObject({ status: "idle", failure: null });
  });

  test.each(["anthropic/no-such-model", "anthropic/sonnet-20250429", "anthropic/sonnet-20250503"])(
    "%s, which the provider lacks, fails the turn and says how to get another",
    async (model) => {
      expect((await world.run(project, [], { model })).failure).toMatch(/does not have the model.*!new model=/);
    },
  );

  test("the hub's own model, if the provider lacks it, is blamed on its setting", async () => {
    failNext(404, "not_found_error", "model: claude-sonnet-4-6");
    expect((await world.run(project, [])).failure).toMatch(/does not have the model.*ROUSE_MODEL/);
  });

  test.each([
    [{}, "sonnet", /provider\/model/],
    [{}, "anthropic/claude-sonnet-4-6", /Set ANTHROPIC_API_KEY/],
    [{ ANTHROPIC_API_KEY: "key" }, "openai/gpt-5.5", /Set OPENAI_API_KEY/],
    [{}, "openai-compatible/local", /Set OPENAI_BASE_URL/],
  ])("with %j, %s is refused before any call", async (env, name, advice) => {
    await expect(createModels(readConfig(env), env).find(name)).rejects.toThrow(advice);
  });

  test.each([{}, { thinking: "Nothing to say." }, { thinking: "Hm.", text: "\n" }])(
    "the answer %j leaves the thread usable",
    async (answer) => {
      const thread = await world.run(project, ({ text }) => (text.includes("still there") ? "Yes." : answer));
      await tell(world, thread, "still there?");
      await world.settled(thread);
      expect(await outcomes(world, thread)).toEqual(["finished", "finished"]);
    },
  );
});

test("reasoning goes back with its signature, and each step records tokens and cost", async () => {
  const thread = await world.run(project, [{ thinking: "Let me see.", ...cheapCall, outputTokens: 1000 }]);
  const [, answer] = world.model.requestsWith(thread.cue)[1].body.messages;
  expect(answer.content[0]).toEqual({
    type: "thinking",
    thinking: "Let me see.",
    signature: signatureOf("Let me see."),
  });
  const usages = (await world.events(thread, "assistant")).map(({ message }) => message.usage);
  expect(usages[0]).toMatchObject({ output: 1000, cost: { output: expect.closeTo(0.015) } });
  expect(thread.dollars).toBeCloseTo(usages[0].cost.total + usages[1].cost.total);
});

test("reasoning that held a secret is stored masked, and does not go back", async () => {
  const { key } = await world.call("projects.create", { key: "DB" });
  await world.call("variables.set", { projectId: key, name: "DB_PASSWORD", value: "postgres" });
  const thread = await world.run({ key }, [{ thinking: "It needs postgres.", ...cheapCall }]);
  expect(thread.status).toBe("idle");
  expect((await world.events(thread, "assistant"))[0].message.content[0].thinking).toBe("It needs [secret].");
  expect(world.model.requestsWith(thread.cue)[1].body.messages[1].content).toMatchObject([{ type: "tool_use" }]);
});

test("an ending that only looked like the start of a secret is streamed too", async () => {
  const held = gate("Keys begin with sk-ant");
  const thread = await world.dispatch(project, [held.step]);
  let streamed = "";
  using _listening = world.hub.signals.listen(thread.id, ({ text = "" }) => {
    streamed += text;
  });
  held.open();
  await waitFor("the ending", () => streamed.endsWith("sk-ant"));
  expect(streamed).toBe("Keys begin with sk-ant");
});

test("each prompt begins with the one before, byte for byte, across steps and turns, and asks for caching", async () => {
  const unsorted = callTool("no_such_tool", { zebra: 1, apple: { b: 1, a: 2 } });
  const thread = await world.run(project, [{ thinking: "Hm.", ...unsorted }, runBash("date"), "One.", unsorted]);
  await tell(world, thread, "more");
  await world.settled(thread);
  const bodies = world.model.requestsWith(thread.cue).map(({ body }) => body);
  // To the provider, a string and a single block of text are the same.
  const blocks = (content) => (typeof content === "string" ? [{ type: "text", text: content }] : content);
  const prompts = bodies.map(({ tools, system, messages }) =>
    [...tools, ...system, ...messages.flatMap(({ content }) => blocks(content))]
      .map(({ cache_control: _, ...part }) => JSON.stringify(part))
      .join(),
  );
  expect(prompts.map((prompt, index) => prompt.startsWith(prompts[index - 1] ?? ""))).toEqual(Array(5).fill(true));
  expect(bodies.at(-1).messages.at(-1).content.at(-1).cache_control).toMatchObject({ type: "ephemeral" });
});

describe("compaction", () => {
  /** The summary carries the cue on, as a real one would carry the task. */
  async function runLong(steps, step) {
    let taken = 0;
    const script = (request) => {
      if (isSummaryRequest(request)) return `SUMMARY of ${/task-\w+/.exec(request.text)[0]}`;
      return taken++ < steps ? step(taken) : "Finished.";
    };
    const thread = await world.run(project, script);
    expect(await world.events(thread, "turn_ended")).toMatchObject([{ outcome: "finished", text: "Finished." }]);
    expect(transcriptFaults(await world.events(thread))).toEqual([]);
    return { ...thread, compactions: await world.events(thread, "compaction") };
  }

  test("comes before the window overflows, and the transcript keeps everything", async () => {
    const before = world.model.faults.count(/messages/);
    const thread = await runLong(24, (step) => ({ text: `step ${step} ${"word ".repeat(2000)}`, ...cheapCall }));
    expect(thread.compactions.length).toBeGreaterThan(1);
    const requests = world.model.requestsWith(thread.cue);
    expect(requests).toHaveLength(world.model.faults.count(/messages/) - before);
    expect(requests.at(-1).text).toMatch(/SUMMARY.*step 24/s);
    expect(requests.at(-1).text).not.toContain("step 1 ");
    expect(thread.results).toHaveLength(24);
  });

  test("is not needed for results that are each larger than the window: they are cut", async () => {
    const flood = { calls: Array(4).fill(runBash("seq 200000").calls[0]) };
    const thread = await runLong(1, () => flood);
    expect(thread.results.map(({ text }) => text.includes("left out"))).toEqual(Array(4).fill(true));
    expect(thread.compactions).toEqual([]);
  });

  test("follows a refusal of a prompt that seemed to fit", async () => {
    const thread = await runLong(2, (step) => {
      if (step === 2) failNext(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum");
      return cheapCall;
    });
    expect(thread.compactions).toHaveLength(1);
  });

  test("gives up when no prompt is short enough", async () => {
    failNext(400, "invalid_request_error", "prompt is too long: 9 tokens > 8 maximum", { times: 999 });
    expect(await world.run(project, [])).toMatchObject({
      status: "failed",
      failure: expect.stringMatching(/too long/),
    });
  });

  test("a message larger than the window is cut and answered", async () => {
    const text = `${world.cue([])} ${"long ".repeat(39_000)} the end`;
    const thread = await world.call("threads.dispatch", { projectId: project.key, text });
    expect(await world.settled(thread)).toMatchObject({ status: "idle" });
    expect(world.model.requests.at(-1).text).toContain("the end");
  });
});

test.each([
  ["openai/gpt-5.5", "/v1/responses"],
  ["openai/own-model", "/v1/chat/completions"],
  ["openai-compatible/org/own-model", "/v1/chat/completions"],
])("%s runs a tool loop over %s", async (model, path) => {
  const calls = ["echo one-$((1+1))", "echo two"].map((command) => ({
    name: "bash",
    arguments: JSON.stringify({ command }),
  }));
  openAi
    .clearFixtures()
    .on({ predicate: ({ messages }) => JSON.stringify(messages).includes("one-2") }, { content: "Seen." });
  openAi.on({ toolName: "bash" }, { toolCalls: calls });
  const thread = await world.run(project, [], { model });
  expect(thread.results.map(({ exitCode }) => exitCode)).toEqual([0, 0]);
  expect(await world.events(thread, "turn_ended")).toMatchObject([{ text: "Seen." }]);
  expect(openAi.getRequests().at(-1).path).toBe(path);
});

test("a base URL works with a closing /v1", async () => {
  const env = { ...world.model.env, ANTHROPIC_BASE_URL: `${world.model.env.ANTHROPIC_BASE_URL}/v1/` };
  const model = await createModels(readConfig(env), env).find();
  expect(await model.call(HELLO, { threadId: "t", signal: new AbortController().signal })).toMatchObject({
    stopReason: "stop",
  });
});
