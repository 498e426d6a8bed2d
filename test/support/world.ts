import { randomUUID } from "node:crypto";
import { afterAll, afterEach, beforeAll, expect } from "vitest";
import { callWithJson } from "../../apps/cli/hub-client.ts";
import { startHub } from "../../apps/cli/start-hub.ts";
import { setStage } from "../../apps/demo/stage.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { startHubProcess } from "./hub-process.ts";

/** Real time, plus however far a test has moved it on. */
function createTestClock() {
  let offsetMs = 0;
  return {
    now: () => new Date(Date.now() + offsetMs),
    advance(ms) {
      offsetMs += ms;
    },
  };
}

/**
 * A whole hub on real PostgreSQL, Redis and machines, with the simulators around it. It runs in this process, on
 * `world.clock`, unless `ownProcess` is set.
 */
export async function createWorld({ env = {}, ownProcess = false, hasRateLimits = false, model = undefined } = {}) {
  const clock = createTestClock();
  const stage = await setStage({ clock, hasRateLimits, model });
  let projects = 0;
  const world = {
    ...stage,
    env: { ...stage.env, ...(typeof env === "function" ? await env(stage) : env) },
    clock,
    running: undefined,
    get hub() {
      return world.running.hub;
    },
    get url() {
      return world.running.url;
    },

    async start(changes = {}) {
      const settings = { ...world.env, ...changes };
      world.running = ownProcess ? await startHubProcess(settings) : await startHub(settings, "all", clock);
      stage.sendWebhooksTo(world.url);
    },
    async restart(changes) {
      await world.running.stop();
      await world.start(changes);
    },
    async close() {
      await world.running?.stop();
      await stage.strike();
    },

    call: (name, input = {}, token = stage.token) =>
      callWithJson({ url: world.url, token }, name, JSON.stringify(input)),

    /** A new project with one repository on the simulated GitHub and one Slack channel. `files: null` leaves it empty. */
    async project({ files = { "README.md": "# Test\n" }, defaultBranch = "main", ...settings } = {}) {
      const key = `P${++projects}`;
      const name = `acme/repo${projects}`;
      const repository = settings.repositories
        ? undefined
        : await stage.github.createRepository(name, files, defaultBranch);
      const channel = `C0${key}`;
      const input = { key, repositories: [{ name }], slackChannels: [channel], ...settings };
      return { ...(await world.call("projects.create", input)), repository, channel };
    },

    /** Has the model follow `script` in any thread whose messages contain the cue that this returns. */
    cue(script) {
      const cue = `task-${randomUUID().slice(0, 8)}`;
      stage.model.script(cue, script);
      return cue;
    },

    async dispatch(project, script, input = {}) {
      const cue = world.cue(script);
      return { cue, ...(await world.call("threads.dispatch", { projectId: project.key, text: cue, ...input })) };
    },

    inspect: (thread) => world.call("threads.inspect", { threadId: thread.code }),

    async events(thread, type = undefined) {
      const { events } = await world.call("threads.events", { threadId: thread.code, limit: 5000 });
      return events.filter((event) => !type || event.type === type);
    },

    /** Waits until the thread has nothing left to do, and gives its state. */
    settled: (thread) =>
      waitFor(`${thread.code} to settle`, async () => {
        const state = await world.inspect(thread);
        return !["queued", "working"].includes(state.status) && state;
      }),

    async results(thread) {
      const results = await world.events(thread, "tool_result");
      return results.map((result) => ({ ...result, text: result.content[0].text }));
    },

    /** Runs a script in a new thread to its end, and gives the thread with its tool results. */
    async run(project, script, input = {}) {
      const thread = await world.dispatch(project, script, input);
      return { ...thread, ...(await world.settled(thread)), results: await world.results(thread) };
    },
  };
  await world.start().catch((error) => stage.strike().then(() => Promise.reject(error)));
  return world;
}

/** One world for all the tests of a file. Every test also checks that the model was never sent an invalid transcript. */
export function useWorld(options) {
  let world = null;
  beforeAll(async () => {
    world = await createWorld(options);
  });
  afterEach(() => {
    for (const simulator of Object.values(world)) simulator?.faults?.clear();
    expect(world.model.refusals.splice(0)).toEqual([]);
  });
  afterAll(() => world?.close());
  return new Proxy({}, { get: (_, name) => world[name] });
}

/** A script step that keeps the model silent until `open` is called. `reached` gives the request that is held. */
export function gate(answer = "Done.") {
  const reached = Promise.withResolvers();
  const opened = Promise.withResolvers();
  const step = async (request) => {
    reached.resolve(request);
    await opened.promise;
    return answer;
  };
  return { step, reached: reached.promise, open: opened.resolve };
}
