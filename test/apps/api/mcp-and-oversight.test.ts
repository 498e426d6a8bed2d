import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { beforeAll, describe, expect, test } from "vitest";
import { FOR_PEOPLE_ONLY } from "../../../apps/api/mcp.ts";
import { operations } from "../../../apps/api/operations.ts";
import { runBash } from "../../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { mergeUsers } from "../../../core/access/link/merge-users.ts";
import { DAY_MS } from "../../../core/clock.ts";
import { runRouse, spawnRouse } from "../../support/hub-process.ts";
import { gate, useWorld } from "../../support/world.ts";

const world = useWorld();
let project = null;
let member = null;
beforeAll(async () => {
  project = await world.project();
  const { id } = await world.call("users.create", { name: "Member" });
  member = { id, token: (await world.call("tokens.create", { name: "test", userId: id })).token };
});

describe("/mcp", () => {
  async function connect(token) {
    const client = new Client({ name: "test", version: "1" });
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", world.url), { requestInit }));
    return Object.assign(client, { [Symbol.asyncDispose]: () => client.close() });
  }
  const namesOf = async (client) => (await client.listTools()).tools.map(({ name }) => name);

  test("offers an admin every operation but the streams and a person's own acts, and a member theirs", async () => {
    await using admin = await connect(world.token);
    await using own = await connect(member.token);
    const answered = Object.keys(operations).filter(
      (name) => !/\.(follow|feed)$/.test(name) && !FOR_PEOPLE_ONLY.includes(name),
    );
    expect(await namesOf(admin)).toEqual(answered.map((name) => name.replace(".", "_")));
    expect(await namesOf(admin)).not.toContain("pullRequests_merge");
    expect(await namesOf(own)).not.toContain("accounts_link");
    expect(await namesOf(own)).toContain("threads_dispatch");
    expect(await namesOf(own)).not.toContain("projects_create");
  });

  test("starts a thread, and reports refusals as tool errors", async () => {
    await using client = await connect(member.token);
    const use = async (name, input) => (await client.callTool({ name, arguments: input })).content[0].text;
    const thread = JSON.parse(
      await use("threads_dispatch", { projectId: project.key, text: world.cue(["Over MCP."]) }),
    );
    await world.settled(thread);
    expect(await use("threads_events", { threadId: thread.code })).toContain("Over MCP.");
    expect(await use("projects_create", { key: "NO" })).toMatch(/^FORBIDDEN/);
    expect(await use("threads_inspect", {})).toMatch(/^BAD_REQUEST.*threadId/s);
    await expect(connect("rouse_unknown")).rejects.toThrow(/does not know that token/);
  });
});

describe("rouse threads", () => {
  const env = () => ({ ROUSE_URL: world.url, ROUSE_TOKEN: world.token });
  const threads = (...args) => runRouse(["threads", ...args], env());

  test("follows, messages, stops, lists and shows", async () => {
    const held = gate();
    const { code } = await world.dispatch(project, [held.step]);
    await held.reached;
    const following = spawnRouse(["threads", "follow", code, "--json"], env());
    await waitFor("the first entries", () => following.printed.stdout.includes('"message"'));
    const sent = await runRouse(["threads", "message", code, "-", "--delivery", "queue", "--json"], env(), {
      input: "Later \u001b[31m",
    });
    const { messages } = await world.call("messages.list", { threadId: code });
    expect(messages).toMatchObject([{ id: JSON.parse(sent.stdout).messageId, mode: "queue" }]);
    expect((await threads("stop", code.toLowerCase())).stdout).toBe(`Stopped ${code}.\n`);

    const followed = (await following.ended).stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(followed.map(({ seq }) => seq)).toEqual(followed.map((_, index) => index + 1));
    expect(followed).toContainEqual(expect.objectContaining({ type: "turn_ended", outcome: "stopped" }));
    const [listed, shown, missing] = await Promise.all([
      threads(),
      threads("show", code, "--json"),
      threads("show", "NO-1"),
    ]);
    expect(listed.stdout).toMatch(new RegExp(`^${code} +idle +task-`, "m"));
    expect(JSON.parse(shown.stdout)).toMatchObject({ code, events: expect.arrayContaining(followed) });
    expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining("no thread NO-1") });
  });
});

test("a thread's changes are those of its checkout, masked, and of its branch once the machine sleeps", async () => {
  const value = "a-value-that-must-stay-hidden";
  await world.call("variables.set", { projectId: project.key, name: "HIDDEN", value });
  const thread = await world.run(project, [
    runBash(
      'git switch -qc topic && echo pushed >>README.md && git commit -qam Change && git push -q; echo "key=$HIDDEN" >"new é.txt"',
    ),
  ]);
  const read = () => world.call("threads.changes", { threadId: thread.code });
  const live = await read();
  expect(live).toMatchObject({ source: "machine", changes: [{ branch: "topic", isCut: false }] });
  expect(live.changes[0].patch).toMatch(/\+pushed.*new é\.txt.*\+key=\[secret\]/s);

  const [{ machine_id }] = await world.hub.db.$client`select machine_id from threads where id = ${thread.id}`;
  await world.hub.machines.sleep(machine_id);
  const asleep = await read();
  expect(asleep).toMatchObject({ source: "pushed", changes: [{ patch: expect.stringContaining("+pushed") }] });
  expect(asleep.changes[0].patch).not.toContain("key=");
});

test("the audit log has who changed what, and no value, reading or refused call", async () => {
  const input = { projectId: project.key, name: "AUDITED", value: "never-in-the-log" };
  await world.call("variables.set", input, member.token);
  await world.call("variables.list", { projectId: project.key }, member.token);
  await world.call("projects.create", { key: "NO" }, member.token).catch(() => {});
  const { records } = await world.call("audit.list", { userId: member.id });
  expect(records.map(({ actorName, action, details }) => ({ actorName, action, details }))).toEqual([
    {
      actorName: "Member",
      action: "variables.set",
      details: { projectId: project.key, name: "AUDITED", changed: ["value"] },
    },
  ]);
});

test("the start of an action's name pages through all actions that have it, newest first", async () => {
  const actions = ["pet.feed", "pet.walk", "petal.pick", "pet.walk", "pet.walk", "pet.feed", "pet.walk"];
  await world.hub.db.$client`insert into audit_log (actor_id, actor_name, action, details, at)
    select gen_random_uuid(), n, action, '{}', now() from unnest(${actions}::text[]) with ordinality given (action, n)`;
  const pages = [];
  let cursor = null;
  do {
    const page = await world.call("audit.list", { action: "pet.", limit: 2, cursor });
    pages.push(page.records.map(({ actorName }) => actorName).join());
    cursor = page.nextCursor;
  } while (cursor);
  expect(pages).toEqual(["7,6", "5,4", "2,1", ""]);
});

describe("spending", () => {
  // The default model's output costs $15 a million tokens.
  const costing = (dollars) => ({ ...runBash("true"), outputTokens: Math.round((dollars / 15) * 1e6) });
  const carryOn = (thread) =>
    world.call("threads.continue", { threadId: thread.code, text: "Carry on." }).then(() => world.settled(thread));

  test("a cap warns once at 80%, pauses when reached, and lifts when raised or next month", async () => {
    const capped = await world.project();
    const setCap = (dollars) => world.call("caps.set", { scope: "project", projectId: capped.key, dollars });
    await setCap(10);
    const thread = await world.run(capped, [
      costing(7),
      costing(1.2),
      costing(0.5),
      costing(2),
      costing(5),
      "Finished.",
    ]);
    expect(thread).toMatchObject({ paused: true, needsPerson: true });
    expect(world.model.requestsWith(thread.cue)).toHaveLength(4);
    expect((await world.events(thread, "warning")).map(({ text }) => text)).toEqual([
      expect.stringContaining("This project has used 80% of the monthly spending cap."),
    ]);
    expect((await world.call("caps.list")).caps).toMatchObject([{ scope: "project", state: "reached" }]);

    expect(await carryOn(thread)).toMatchObject({ paused: true });
    expect(world.model.requestsWith(thread.cue)).toHaveLength(4);
    expect(await world.run(project, ["Another project goes on."])).toMatchObject({ paused: false });

    await setCap(15);
    expect(await carryOn(thread)).toMatchObject({ paused: true });
    expect(world.model.requestsWith(thread.cue)).toHaveLength(5);
    world.clock.advance(32 * DAY_MS);
    const finished = await carryOn(thread);
    expect(finished).toMatchObject({ paused: false });

    const { byDay, byProject, byUser } = await world.call("usage.report", { projectId: capped.key, days: 40 });
    expect(byDay.length).toBeGreaterThanOrEqual(2);
    expect(byProject).toMatchObject([{ name: capped.key, dollars: expect.closeTo(finished.dollars, 6) }]);
    expect(byUser).toMatchObject([{ name: "Admin" }]);
    expect((await world.call("usage.report", { projectId: capped.key, days: 40 }, member.token)).byDay).toEqual([]);
  });

  test("threads that spend at once all count toward each cap, which follows a user who is merged", async () => {
    const shared = await world.project({ repositories: [] });
    const [spender, kept] = await Promise.all(["Spender", "Kept"].map((name) => world.call("users.create", { name })));
    const { token } = await world.call("tokens.create", { name: "test", userId: spender.id });
    const caps = [{ scope: "org" }, { scope: "project", projectId: shared.id }, { scope: "user", userId: kept.id }];
    for (const cap of caps) await world.call("caps.set", { ...cap, dollars: 1e6 });
    const spent = async (subject) => (await world.call("caps.list")).caps.find((cap) => cap.subject === subject).spent;
    const before = await spent("org");
    const run = async () =>
      world.settled(await world.call("threads.dispatch", { projectId: shared.id, text: world.cue(["Done."]) }, token));
    const total = (await Promise.all(Array.from({ length: 8 }, run))).reduce((sum, { dollars }) => sum + dollars, 0);
    await world.hub.db.transaction((tx) => mergeUsers(tx, kept.id, spender.id));

    expect(total).toBeGreaterThan(0);
    const after = [(await spent("org")) - before, await spent(shared.id), await spent(kept.id)];
    expect(after).toEqual(Array(3).fill(expect.closeTo(total, 9)));
    for (const cap of caps) await world.call("caps.set", { ...cap, dollars: null });
  });

  test.each([
    ["org", () => ({})],
    ["user", () => ({ userId: member.id })],
  ])("a cap on the %s stops a new thread before its first model call", async (scope, subject) => {
    await world.call("caps.set", { scope, ...subject(), dollars: 0 });
    const cue = world.cue(["Never asked."]);
    const thread = await world.call("threads.dispatch", { projectId: project.key, text: cue }, member.token);
    expect(await world.settled(thread)).toMatchObject({ paused: true });
    expect(world.model.requestsWith(cue)).toEqual([]);
    await world.call("caps.set", { scope, ...subject(), dollars: null });
  });
});
