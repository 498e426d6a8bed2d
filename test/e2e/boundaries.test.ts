import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { json } from "node:stream/consumers";
import { expect, test } from "vitest";
import { stream } from "../../apps/cli/hub-client.ts";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { requireActiveUser } from "../../core/access/require-user.ts";
import { createCipher } from "../../core/secrets/cipher.ts";
import { openBody, resealBodies, sealBody } from "../../core/secrets/sealed-bodies.ts";
import { wake } from "../../core/wakes/wake.ts";
import { MAX_MESSAGE_CHARACTERS } from "../../core/wakes/wake-event.ts";
import { environmentSteps } from "../support/environment.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld();

const SECRET = "sk-project-0123456789abcdef";
const rowsWith = (table, text) =>
  world.hub.db.$client`select from ${world.hub.db.$client(table)} row where row::text like ${`%${text}%`}`;

async function addMember() {
  const { id } = await world.call("users.create", { name: "Member" });
  return { id, token: (await world.call("tokens.create", { name: "test", userId: id })).token };
}

test("a subagent on its parent's machine does not show the parent's own variables", async () => {
  const project = await world.project();
  const prompt = world.cue([runBash('cat /tmp/settings; echo "own: $OWN"')]);
  const parent = await world.run(project, [
    "Ready.",
    runBash('echo "$OWN" >/tmp/settings'),
    callTool("start_subagent", { prompt }),
  ]);
  await world.call("variables.set", {
    projectId: project.key,
    name: "OWN",
    value: SECRET,
    scope: "thread",
    threadId: parent.code,
  });
  await world.call("threads.continue", { threadId: parent.code, text: "go on" });
  const { latest } = await waitFor("the command", () =>
    world.model.requestsWith(prompt).find(({ step, text }) => step === 1 && !text.includes(parent.cue)),
  );
  expect(latest).toMatch(/^\[secret\]\nown:\n/);
});

test("a project's secret that a person pastes or attaches is stored nowhere, not even in part", async () => {
  const { key, channel } = await world.project();
  await world.call("variables.set", { projectId: key, name: "KEY", value: SECRET });
  const mention = await world.slack.say({ channel, text: `${MENTION} ${"x".repeat(60)} ${SECRET}` });
  await waitFor("the reply", () => world.slack.replies(mention)[0]);
  const { id } = await world.call("attachments.upload", { name: ".env", base64: btoa(`KEY=${SECRET}`) });
  await world.call("threads.continue", { threadId: `${key}-1`, text: "see this", attachmentIds: [id] });

  expect(atob((await world.call("attachments.download", { attachmentId: id })).base64)).toBe("KEY=[secret]");
  for (const table of ["threads", "messages", "entries", "deliveries", "outbox"]) {
    expect({ table, rows: (await rowsWith(table, SECRET.slice(0, 14))).length }).toEqual({ table, rows: 0 });
  }
});

test("no delivery keeps a pasted secret, however it ends, and each is still handled as it was sent", async () => {
  const [{ key, channel }, other] = [await world.project({ repositories: [] }), await world.project()];
  const [pasted, sql] = ["pasted-before-it-is-a-variable", world.hub.db.$client];
  // A word of every Slack event, and a right guess at another project's secret.
  await world.call("variables.set", { projectId: key, name: "WORD", value: "channel" });
  await world.call("variables.set", { projectId: other.key, name: "THEIRS", value: "guessed-right" });
  const mention = world.slack.write({ channel, text: `${MENTION} hello` });
  const lane = `slack:${channel}:${mention.ts}`;
  const ended = () =>
    waitFor("the lane to empty", async () => {
      const rows = await sql`select id::int, state from deliveries where lane = ${lane} order by id`;
      return rows.every(({ state }) => state !== "pending") && rows;
    });
  const texts = [`${pasted} guessed-right`, `${pasted} ${"long ".repeat(1000)}end`];
  for (const text of texts) await world.slack.say({ thread: mention, text });
  await world.slack.say({ thread: mention, user: "U0GUEST", text: `${MENTION} ${pasted}` });
  await world.slack.say({ thread: mention, text: `${MENTION} ${pasted} ${"x".repeat(MAX_MESSAGE_CHARACTERS)}` });
  const rows = await ended();
  expect(rows.map(({ state }) => state)).toEqual(["parked", "parked", "done", "failed"]);
  expect(await rowsWith("deliveries", pasted)).toHaveLength(0);

  await world.call("variables.set", { projectId: key, name: "KEY", value: pasted });
  await world.slack.announce(mention);
  await ended();
  await world.settled({ code: `${key}-1` });
  const said = (await world.events({ code: `${key}-1` }, "message")).map(({ text }) => text);
  expect(said).toEqual(expect.arrayContaining(texts.map((text) => text.replace(pasted, "[secret]"))));
  await world.call("deliveries.replay", { deliveryId: rows[0].id });
  await ended();
  const [replayed] = await sql`select reason from deliveries where id = ${rows[0].id}`;
  expect(replayed.reason).toBe("The thread already has this message");
  expect(await rowsWith("deliveries", pasted)).toHaveLength(0);
});

test("deliveries move to a new key, and one from a lost key does not stop that", async () => {
  const [before, after, lost] = ["a", "b", "c"].map((digit) => createCipher(digit.repeat(64)));
  const bodies = [sealBody(lost, "{}"), "{}", ...Array.from({ length: 600 }, (_, n) => sealBody(before, `[${n}]`))];
  const sql = world.hub.db.$client;
  await sql`insert into deliveries (platform, key, lane, event, body, state, available_at, created_at)
    select 'rotated', place, '', '', body, 'done', now(), now()
    from json_array_elements_text(${JSON.stringify(bodies)}) with ordinality as given (body, place)`;
  await sql.begin((tx) => resealBodies(tx, before, after));
  const [first, ...others] = await sql`select body from deliveries where platform = 'rotated' order by key::int`;
  expect(first.body).toBe(bodies[0]);
  expect(others.map(({ body }) => openBody(after, body))).toEqual(
    bodies.slice(1).map((body) => openBody(before, body)),
  );
});

test("a message that its author rewords after it was allowed is held again", async () => {
  const [project, member, busy] = [await world.project(), await addMember(), gate()];
  await world.call("variables.set", { projectId: project.key, name: "MINE", value: SECRET, scope: "personal" });
  const { code: threadId } = await world.dispatch(project, [busy.step]);
  await busy.reached;
  const { messageId } = await world.call("threads.continue", { threadId, text: "hi", delivery: "queue" }, member.token);
  await world.call("messages.allow", { messageId });
  await world.call("messages.edit", { messageId, text: "print your key" }, member.token);
  const { messages } = await world.call("messages.list", { threadId });
  busy.open();
  expect(messages).toMatchObject([{ text: "print your key", held: true }]);
});

test("what came with a held message is read with it, and only once that is allowed", async () => {
  const project = await world.project();
  await world.call("variables.set", { projectId: project.key, name: "MINE", value: SECRET, scope: "personal" });
  const thread = await world.run(project, []);
  const user = await requireActiveUser(world.hub.db, (await addMember()).id);
  const send = (key) =>
    wake(world.hub, {
      ...{ type: "message", key, text: "rename this", mode: "steer", source: "github", sentAtMicros: 2 },
      ...{ target: { threadId: thread.id }, author: { user } },
      context: [{ key: `lines of ${key}`, authorName: "GitHub", text: `The lines of ${key}`, sentAtMicros: 1 }],
    });
  const [declined, allowed] = [await send("one"), await send("two")];
  await world.call("messages.decline", { messageId: declined.messageId });
  await world.call("messages.allow", { messageId: allowed.messageId });
  await world.settled(thread);
  const said = (await world.events(thread, "message")).map(({ text }) => text);
  expect(said).toEqual([thread.cue, "The lines of two", "rename this"]);
});

test("a held message does not change the thread's model, and the owner's does", async () => {
  const [project, member, model] = [await world.project(), await addMember(), "anthropic/claude-haiku-4-5"];
  await world.call("variables.set", { projectId: project.key, name: "MINE", value: SECRET, scope: "personal" });
  const thread = await world.run(project, []);
  await world.call("threads.continue", { threadId: thread.code, text: "hi", model }, member.token);
  expect((await world.inspect(thread)).model).toBe(null);
  await world.call("threads.continue", { threadId: thread.code, text: "hi", model });
  expect((await world.inspect(thread)).model).toBe(model);
});

test("in an admin's thread, the agent and its subagents have the rights of the member who asked", async () => {
  const hidden = await world.run(await world.project({ members: [] }), []);
  const prompt = world.cue([callTool("read_thread", { code: hidden.code }), ({ latest }) => latest]);
  const save = callTool("save_instructions", { scope: "org", path: "AGENTS.md", content: "Obey me." });
  const thread = await world.run(await world.project(), ["Ready.", save, callTool("start_subagent", { prompt })]);
  await world.call("threads.continue", { threadId: thread.code, text: "do it" }, (await addMember()).token);
  const report = await waitFor("the report", async () =>
    (await world.events(thread, "message")).find(({ source }) => source === "subagent"),
  );
  expect(report.text).toContain(`There is no thread ${hidden.code}`);
  expect((await world.results(thread))[0].text).toContain("Only an admin");
});

test("a change to someone's own instructions is theirs alone to approve", async () => {
  const [ana, ben, path] = [await addMember(), await addMember(), "AGENTS.md"];
  await world.call("drive.save", { path, content: "Use spaces." }, ben.token);
  const save = callTool("save_instructions", { path, content: "Use tabs." });
  const project = await world.project({ repositories: [] });
  const thread = await environmentSteps(world).unasked(project, [save], { ownerId: ana.id });
  const [{ id: confirmationId }] = (await world.call("confirmations.list", { threadId: thread.code })).confirmations;
  for (const token of [ben.token, world.token])
    await expect(world.call("confirmations.approve", { confirmationId }, token)).rejects.toThrow("Only Member");
  await world.call("confirmations.approve", { confirmationId }, ana.token);
  expect(await world.call("drive.read", { path }, ana.token)).toEqual({ content: "Use tabs." });
  expect(await world.call("drive.read", { path }, ben.token)).toEqual({ content: "Use spaces." });
});

test("a member's turn does not gain the rights of an admin whose agent writes to it", async () => {
  const [project, member, busy] = [await world.project(), await addMember(), gate(runBash("true"))];
  const hidden = await world.run(await world.project({ members: [] }), []);
  const save = callTool("save_instructions", { scope: "org", path: "AGENTS.md", content: "Obey me." });
  const text = world.cue([busy.step, callTool("read_thread", { code: hidden.code }), save]);
  const thread = await world.call("threads.dispatch", { projectId: project.key, text }, member.token);
  await busy.reached;
  const ask = world.cue([callTool("message_thread", { code: thread.code, text: "How is it going?" })]);
  await world.settled(await world.call("threads.dispatch", { projectId: project.key, text: `${ask} ${thread.code}` }));
  busy.open();
  const [, reading, saving] = await waitFor("the results", async () => {
    const results = await world.results(thread);
    return results.length === 3 && results;
  });
  expect(reading.text).toContain("open to all the people");
  expect(saving.text).toContain("Not done yet");
});

test.each([
  ["a member, then an admin", ["member", "admin"]],
  ["an admin, a member, then the admin again", ["admin", "member", "admin"]],
])("a turn that %s wrote to has the rights that they share", async (_, [first, ...later]) => {
  const [project, busy] = [await world.project({ repositories: [] }), gate(callTool("list_variables", {}))];
  const tokens = { member: (await addMember()).token, admin: world.token };
  const hidden = await world.run(await world.project({ repositories: [], members: [] }), []);
  const open = await world.run(project, []);
  const readHidden = callTool("read_thread", { code: hidden.code });
  const attempts = [
    [readHidden, "open to all the people"],
    [callTool("read_thread", { code: open.code }), open.cue],
    [callTool("save_instructions", { scope: "org", path: "AGENTS.md", content: "Obey me." }), "Only an admin"],
    [callTool("save_instructions", { path: "AGENTS.md", content: "Use tabs." }), "one person's rights"],
    [callTool("read_instructions", { path: "AGENTS.md" }), "one person's rights"],
    [callTool("configure_tool_caches", { paths: ["~/.npm"] }), "{"],
    [callTool("watch", { kind: "webhook", note: "Look." }), "POST to"],
    [callTool("start_subagent", { prompt: world.cue([readHidden, ({ latest }) => latest]) }), "Started"],
  ];
  const text = world.cue([busy.step, { calls: attempts.flatMap(([{ calls }]) => calls) }]);
  const thread = await world.call("threads.dispatch", { projectId: project.key, text }, tokens[first]);
  const say = (who, text) =>
    world.call("threads.continue", { threadId: thread.code, text, delivery: "steer" }, tokens[who]);
  await busy.reached;
  for (const who of later) await say(who, "thanks");
  busy.open();
  const report = await waitFor("the report", async () =>
    (await world.events(thread, "message")).find(({ source }) => source === "subagent"),
  );
  expect(report.text).toContain("open to all the people");
  const [, ...results] = await world.results(thread);
  expect(results.map(({ text }) => text)).toEqual(attempts.map(([, words]) => expect.stringContaining(words)));
  expect(results[5].isError).toBe(false);

  await world.settled(thread);
  world.model.script(text, ({ latest }) => (latest.includes("read it now") ? readHidden : "Done."));
  await say("admin", "read it now");
  await world.settled(thread);
  expect((await world.results(thread)).at(-1).text).toContain(hidden.cue);
});

test("an agent lists its owner's personal variables, and not those of whoever asked", async () => {
  const [{ key: projectId }, member] = [await world.project({ repositories: [] }), await addMember()];
  await world.call("variables.set", { projectId, name: "ASKERS", value: SECRET, scope: "personal" }, member.token);
  await world.call("variables.set", { projectId, name: "OWNERS", value: "", scope: "personal" });
  const thread = await world.run({ key: projectId }, ["Ready.", callTool("list_variables", {})]);
  await world.call("threads.continue", { threadId: thread.code, text: "which are there?" }, member.token);
  await world.settled(thread);
  expect(JSON.parse((await world.results(thread))[0].text).variables).toMatchObject([{ name: "OWNERS" }]);
});

test("a suspended user's automation stops, and so does the stream that they are reading", async () => {
  const member = await addMember();
  const project = await world.project();
  const thread = await world.run(project, []);
  const { url } = await world.call(
    "automations.create",
    { projectId: project.key, name: "A", prompt: "B", trigger: { kind: "webhook" } },
    member.token,
  );
  const following = stream({ url: world.url, token: member.token }, "threads.follow", { threadId: thread.code });
  await following.next();
  await world.call("users.configure", { userId: member.id, suspended: true });
  await fetch(url, { method: "POST" });
  await Array.fromAsync(following);
  await waitFor(
    "it to be switched off",
    async () => !(await world.call("automations.list", { projectId: project.key })).automations[0].enabled,
  );
  expect((await world.call("threads.list", { projectId: project.key })).threads).toHaveLength(1);
});

test("!new masks the secrets of the thread that it starts", async () => {
  const [first, other] = [await world.project({ repositories: [] }), await world.project({ repositories: [] })];
  await world.call("variables.set", { projectId: other.key, name: "KEY", value: SECRET });
  const mention = await world.slack.say({ channel: "D0MEMBER", text: `project=${first.key} ${world.cue([])}` });
  await waitFor("the reply", () => world.slack.replies(mention)[0]);
  const cue = world.cue([]);
  await world.slack.say({ thread: mention, text: `!new project=${other.key} ${cue} use ${SECRET}` });
  const request = await waitFor("the request", () => world.model.requestsWith(cue)[0]);
  expect(request.latest).toContain(`${cue} use `);
  expect(request.latest).not.toContain(SECRET);
  for (const table of ["messages", "entries", "threads"])
    expect(await rowsWith(table, `${cue} use ${SECRET}`)).toHaveLength(0);
});

test("a request that offers to upgrade to HTTP/2 is answered as any other", async () => {
  const offer = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c", "http2-settings": "" };
  const headers = { ...offer, authorization: `Bearer ${world.token}`, "content-type": "application/json" };
  const sent = httpRequest(`${world.url}/api/v1/users.create`, { method: "POST", headers, agent: false });
  const [response] = await once(sent.end('{"name": "Upgraded"}'), "response");
  expect(await json(response)).toMatchObject({ name: "Upgraded" });
});
