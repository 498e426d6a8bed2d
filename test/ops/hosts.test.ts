import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { startHub } from "../../apps/cli/start-hub.ts";
import { callTool } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { createToken } from "../../core/access/tokens.ts";
import { DAY_MS, MINUTE_MS } from "../../core/clock.ts";
import { findOveruse } from "../../core/hosts/disk-verdict.ts";
import { openBody } from "../../core/secrets/sealed-bodies.ts";
import { machineIdOf, outcomes, peek } from "../support/spine.ts";
import { gate, useWorld } from "../support/world.ts";
import { driverAt, shareStores, shellThread, wipeHost } from "./hosts-support.ts";

const world = useWorld({
  env: ({ folder }) => ({
    ROUSE_MAX_TURNS: "2",
    ROUSE_HOST_LOST_SECONDS: "2",
    ROUSE_OBJECT_STORE: join(folder, "shared"),
    ROUSE_SECRET_KEY: randomBytes(32).toString("hex"),
  }),
});
const sql = (...query) => world.hub.db.$client(...query);

/** Has the first host's worker busy with a project's turns until `open` is called. */
async function flood(project, count) {
  const held = gate();
  const threads = [];
  while (threads.length < count) threads.push(await world.dispatch(project, [held.step]));
  const started = () => threads.filter(({ cue }) => world.model.requestsWith(cue).length > 0).length;
  await waitFor("the worker to fill", () => started() >= 2);
  const open = () => Promise.all([held.open(), ...threads.map(world.settled)]);
  return { started, open };
}

test("one project's flood leaves room for another's thread, and is all done in the end", async () => {
  const [busy, other] = [await world.project(), await world.project()];
  const { started, open } = await flood(busy, 5);
  expect((await world.run(other, ["Done."])).status).toBe("idle");
  expect(started()).toBe(2);
  await open();
  expect(started()).toBe(5);
});

test("a thread stays with the host that has its disk, and moves with its work when that host is lost", async () => {
  const project = await world.project();
  const data = join(world.folder, "second");
  const env = { ...world.env, ...(await shareStores(world.env.ROUSE_DATA)), ROUSE_DATA: data };
  const { open } = await flood(project, 2);
  let second = await startHub(env, "worker", world.clock);
  onTestFinished(() => second.stop().then(() => wipeHost(data)));
  const thread = await shellThread(world, project);
  await thread.sh("echo kept >edit.txt; echo here >~/on-disk");
  await open();
  const firstMachine = await machineIdOf(world, thread);
  expect(await driverAt(data).list()).toEqual([firstMachine]);
  for (let turn = 0; turn < 4; turn++) expect(await thread.sh("cat ~/on-disk")).toContain("here");

  await second.stop();
  const moved = await thread.sh("cat edit.txt; ls ~/on-disk");
  expect(moved).toMatch(/kept\n.*No such file[\s\S]*This is a new machine/);
  expect(await driverAt(world.env.ROUSE_DATA).list()).toContain(await machineIdOf(world, thread));

  second = await startHub(env, "worker", world.clock);
  await waitFor("the returning host to remove the stale machine", async () => {
    await sql`update machines set used_at = used_at - interval '1 hour' where id = ${firstMachine}`;
    if ((await sql`select from machines where id = ${firstMachine} and not is_awake`).count)
      world.clock.advance(MINUTE_MS);
    return (await driverAt(data).list()).length === 0;
  });
  expect(await thread.sh("cat edit.txt")).not.toContain("new machine");
});

test("a background command is followed on its own host", async () => {
  const project = await world.project();
  const data = join(world.folder, "third");
  const other = await startHub(
    { ...world.env, ...(await shareStores(world.env.ROUSE_DATA)), ROUSE_DATA: data },
    "worker",
    world.clock,
  );
  onTestFinished(() => other.stop().then(() => wipeHost(data)));
  const script = [callTool("bash", { command: "sleep 0.5; echo finished", background: true }), "Waiting."];
  const threads = await Promise.all([1, 2, 3].map(() => world.dispatch(project, script)));
  for (const { cue } of threads) {
    const told = await waitFor("the news", () =>
      world.model.requestsWith(cue).find(({ latest }) => /The background command/.test(latest)),
    );
    expect(told.latest).toContain("ended with exit code 0");
  }
  await Promise.all(threads.map(world.settled));
});

test("a worker that stops hands its turn over with nothing run twice", async () => {
  const thread = await shellThread(world, await world.project());
  await thread.sh("true");
  await thread.send("echo once >>~/runs; sleep 1; cat ~/runs");
  await waitFor("the command to start", async () =>
    peek(world.hub.machines, await machineIdOf(world, thread), "cat ~/runs 2>/dev/null"),
  );
  await world.restart();
  await world.settled(thread);
  expect((await world.results(thread)).at(-1).text.match(/once/g)).toHaveLength(1);
  expect(await outcomes(world, thread)).toEqual(["finished", "finished"]);
});

describe("operating", () => {
  const get = (path, token) => fetch(world.url + path, { headers: token ? { authorization: `Bearer ${token}` } : {} });
  async function memberToken() {
    const [{ id }] =
      await sql`insert into users (name, role, created_at) values ('Member', 'member', now()) returning id`;
    return (await createToken(world.hub, id, "test")).token;
  }

  test("metrics need an admin's token, and count what happened", async () => {
    await world.run(await world.project(), ["Done."]);
    expect([(await get("/metrics")).status, (await get("/metrics", await memberToken())).status]).toEqual([401, 403]);
    const text = await (await get("/metrics", world.token)).text();
    expect(text).toMatch(/^rouse_job_seconds_count\{queue="turns",outcome="done"\} [1-9]/m);
    expect(text).toMatch(/^rouse_http_request_seconds_count\{route="\/api\/v1\/",status="200"\} [1-9]/m);
    expect(text).toMatch(/^rouse_threads\{state="queued"\} 0$/m);
    expect(text).toMatch(/^rouse_machines\{state="awake"\} [1-9]/m);
    expect(text).toMatch(/^rouse_disk_free_bytes \d+/m);
  });

  test("a user over the API rate is refused for the rest of the minute, and others are not", async () => {
    const token = await memberToken();
    const { config } = world.hub;
    const usual = config.ROUSE_API_CALLS_PER_MINUTE;
    onTestFinished(() => void Object.assign(config, { ROUSE_API_CALLS_PER_MINUTE: usual }));
    world.clock.advance(MINUTE_MS);
    config.ROUSE_API_CALLS_PER_MINUTE = 2;
    const call = (as) =>
      fetch(`${world.url}/api/v1/projects.list`, { method: "POST", headers: { authorization: `Bearer ${as}` } });
    const answers = [await call(token), await call(token), await call(token), await call(world.token)];
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 429, 200]);
    expect(Number(answers[2].headers.get("retry-after"))).toBeGreaterThan(0);
    expect((await answers[2].json()).message).toContain("ROUSE_API_CALLS_PER_MINUTE");
    world.clock.advance(MINUTE_MS);
    expect((await call(token)).status).toBe(200);
  });

  test("raw deliveries go after 30 days, and the thread stays", async () => {
    const { channel } = await world.project();
    const say = (text) => world.slack.say({ channel, text: `${MENTION} ${text}` });
    const kept = async (text) =>
      (await sql`select body from deliveries`).filter(({ body }) => openBody(world.hub.cipher, body).includes(text))
        .length;
    const old = await say("older-words");
    await waitFor("the reply", () => world.slack.replies(old).length > 0);
    world.clock.advance(20 * DAY_MS);
    await sql`insert into deliveries (platform, key, lane, event, body, state, available_at, created_at)
      values ('slack', 'k', 'l', 'e', 'newer-words', 'done', now(), ${world.clock.now().toISOString()})`;
    expect(await kept("older-words")).toBeGreaterThan(0);
    world.clock.advance(11 * DAY_MS);
    await waitFor("the old delivery to go", async () => (await kept("older-words")) === 0);
    expect(await kept("newer-words")).toBe(1);
    expect((await sql`select from messages where text like '%older-words%'`).count).toBe(1);
  });
});

test.each([
  ["there is room", [["a", 900, 900]], 500, undefined],
  ["the host is full of something else", [["a", 900, 10]], 20, undefined],
  [
    "one machine filled it",
    [
      ["old", 5000, 0],
      ["small", 60, 60],
      ["new", 900, 900],
    ],
    20,
    { id: "new", bytes: 180, cause: "host" },
  ],
  ["the culprit wrote little", [["a", 60, 60]], 0, { id: "a", bytes: 30, cause: "host" }],
  [
    "several filled it between them",
    [
      ["a", 20, 20],
      ["b", 40, 40],
    ],
    20,
    { id: "b", bytes: 20, cause: "host" },
  ],
  ["its deleted files are enough", [["a", 900, 900, undefined, 800]], 20, { id: "a", bytes: 0, cause: "host" }],
  ["one is over its size", [["a", 900, 900, 800]], 500, { id: "a", bytes: 100, cause: "allowance" }],
])("who gives disk back when %s", (_, machines, free, verdict) => {
  const uses = machines.map(([id, bytes, recentBytes, allowedBytes, deletedBytes]) => ({
    id,
    bytes,
    recentBytes,
    allowedBytes,
    deletedBytes,
  }));
  expect(findOveruse(uses, free, 100)).toEqual(verdict);
});
