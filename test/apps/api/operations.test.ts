import { randomUUID } from "node:crypto";
import { beforeAll, describe, expect, test } from "vitest";
import { DAY_MS } from "../../../core/clock.ts";
import { retentionJob } from "../../../core/retention/retention-job.ts";
import { readPages } from "../../support/read-pages.ts";
import { messagesByTurn, tell } from "../../support/spine.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld();
let project = null;
beforeAll(async () => {
  project = await world.project({ repositories: [] });
});

async function post(name, body, token = world.token) {
  const response = await fetch(`${world.url}/api/v1/${name}`, {
    method: "POST",
    headers: token ? { authorization: `Bearer ${token}` } : {},
    body: typeof body === "string" ? body : JSON.stringify(body),
  });
  return { ...(await response.json()), status: response.status };
}

async function newMember() {
  const user = await world.call("users.create", { name: "A Member" });
  const { id: tokenId, token } = await world.call("tokens.create", { name: "test", userId: user.id });
  return { ...user, token, tokenId, post: (name, body = {}) => post(name, body, token) };
}

describe("an edit with a base", () => {
  const path = "AGENTS.md";
  async function automation() {
    const input = { projectId: project.key, name: "Job", prompt: "read", trigger: { kind: "webhook" } };
    return { automationId: (await world.call("automations.create", input)).id };
  }
  const newProject = async () => ({ projectId: (await world.project({ repositories: [], name: "read" })).id });
  test.each([
    ["projects.configure", "name", newProject],
    ["users.configure", "name", async () => ({ userId: (await world.call("users.create", { name: "read" })).id })],
    ["drive.save", "content", () => world.call("drive.save", { path, content: "read" }).then(() => ({ path }))],
    ["automations.configure", "prompt", automation],
  ])("%s takes one of several at once, and takes that one again", async (name, field, create) => {
    const target = await create();
    const save = (value) => post(name, { ...target, [field]: value, base: { [field]: "read" } });
    const values = ["one", "two", "three", "four"];
    const statuses = (await Promise.all(values.map(save))).map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409, 409, 409]);
    expect(await save(values[statuses.indexOf(200)])).toMatchObject({ status: 200 });
  });

  test("variables.set takes one of several new ones at once", async () => {
    const input = { ...(await newProject()), name: "KEY", base: { updatedAt: null } };
    const answers = await Promise.all(["a", "b", "c", "d"].map((value) => post("variables.set", { ...input, value })));
    expect(answers.map(({ status }) => status).toSorted()).toEqual([200, 409, 409, 409]);
  });

  test("does not switch off the snapshots that someone else has switched on", async () => {
    const target = await newProject();
    await world.call("snapshots.configure", { ...target, enabled: true });
    const stale = { ...target, enabled: false, smallerSizes: true, base: { enabled: false } };
    expect(await post("snapshots.configure", stale)).toMatchObject({
      status: 409,
      message: expect.stringContaining("(enabled)"),
    });
  });
});

describe("bad input gets a code and its cause", () => {
  const repository = (fields) => ({ key: "R", repositories: [{ name: "a/b", ...fields }] });
  test.each([
    ["no.such", {}, 404, /no operation no\.such/],
    ["constructor", {}, 404, /no operation/],
    ["threads.dispatch", "{", 400, /not JSON/],
    ["threads.dispatch", "[]", 400, /shape/],
    ["threads.dispatch", { text: "x" }, 400, /projectId/],
    ["threads.dispatch", { projectId: "P1", text: " \n" }, 400, /must say something/],
    ["threads.dispatch", { projectId: "P1", text: "x", prority: 1 }, 400, /prority/],
    ["threads.dispatch", { projectId: "NOPE", text: "x" }, 404, /no project NOPE/],
    ["threads.dispatch", { projectId: "P1", text: "x", model: "nobody/x" }, 400, /provider\/model/],
    ["threads.continue", { threadId: "P1-999", text: "x" }, 404, /no thread P1-999/],
    ["threads.continue", { threadId: "P1-1", text: "x", delivery: "now" }, 400, /steer.*delivery/s],
    ["threads.events", { threadId: "P1-1", after: 2 ** 40 }, 400, /after/],
    ["threads.list", { cursor: "x" }, 400, /nextCursor/],
    ["projects.create", { key: "p1" }, 409, /already a project P1/],
    ["projects.create", { key: "A-B" }, 400, /letter/],
    ["projects.create", { key: "S", slackChannels: ["#eng"] }, 400, /not its name/],
    ["projects.create", { key: "S", slackChannels: ["C0P1"] }, 409, /another project/],
    ["projects.create", { key: "S", members: ["11111111-1111-4111-8111-111111111111"] }, 404, /no user/],
    ["projects.create", repository({ name: "a/.." }), 400, /owner\/repo/],
    ["projects.create", repository({ url: "--upload-pack=x" }), 400, /not a network address/],
    ["projects.create", repository({ url: "ext::true" }), 400, /https, ssh/],
    ["projects.create", repository({ baseBranch: "-x" }), 400, /branch name/],
    ["projects.create", { key: "R", repositories: [{ name: "a/web" }, { name: "b/Web" }] }, 400, /both/],
  ])("%s %j", async (name, body, status, message) => {
    expect(await post(name, body)).toMatchObject({
      status,
      code: expect.any(String),
      message: expect.stringMatching(message),
    });
  });

  test("a message or a body over its limit", async () => {
    const dispatch = (length) => post("threads.dispatch", { projectId: "P1", text: "x".repeat(length) });
    expect(await dispatch(200_001)).toMatchObject({ status: 400, message: expect.stringContaining("200000") });
    expect(await dispatch(64 * 2 ** 20)).toMatchObject({ status: 413, message: expect.stringContaining("MiB") });
  });
});

test("a BOM, NUL and half an emoji are taken in stride", async () => {
  const thread = await post("threads.dispatch", '\ufeff{"projectId":"p1","text":"\\r\\n a\\u0000b \\ud83d\\r\\nmore"}');
  expect(await world.settled(thread)).toMatchObject({ title: "ab \ufffd", status: "idle" });
});

describe("an idempotency key", () => {
  test("makes one thread of calls at the same moment, and is each user's own", async () => {
    const input = { projectId: project.key, text: "once", idempotencyKey: "k" };
    const [first, ...rest] = await Promise.all(Array.from({ length: 6 }, () => post("threads.dispatch", input)));
    expect(rest).toEqual(Array(5).fill({ ...first, status: 200 }));
    await world.settled(first);
    expect(await messagesByTurn(world, first)).toEqual([["once"]]);
    expect((await (await newMember()).post("threads.dispatch", input)).code).not.toBe(first.code);
  });

  test("makes one message", async () => {
    const thread = await world.run(project, []);
    const send = () => world.call("threads.continue", { threadId: thread.id, text: "again", idempotencyKey: "k" });
    const [one, two] = await Promise.all([send(), send()]);
    await world.settled(thread);
    expect([two, await send()]).toEqual([one, one]);
    expect(await messagesByTurn(world, thread)).toEqual([[thread.cue], ["again"]]);
  });
});

test("threads that start together get codes in a row, and are listed a page at a time", async () => {
  const { key } = await world.project({ repositories: [] });
  await Promise.all(Array.from({ length: 5 }, () => world.run({ key }, [])));
  const first = await world.call("threads.list", { projectId: key, limit: 3 });
  const second = await world.call("threads.list", { projectId: key, limit: 3, cursor: first.nextCursor });
  expect([...first.threads, ...second.threads].map(({ code }) => code).sort()).toEqual(
    [1, 2, 3, 4, 5].map((n) => `${key}-${n}`),
  );
  expect(second.nextCursor).toBe(null);
  const { events } = await world.call("threads.events", { threadId: `${key.toLowerCase()}-1`, after: 1, limit: 2 });
  expect(events).toMatchObject([{ seq: 2, type: "message" }, { seq: 3 }]);
});

describe("a member's threads, behind 600 later ones that are closed to them", () => {
  let member = null;
  const codes = (...numbers) => numbers.map((n) => `${n % 2 ? "ODD" : "EVEN"}-${n}`);

  beforeAll(async () => {
    member = await newMember();
    const sql = world.hub.db.$client;
    for (const key of ["ODD", "EVEN"]) await world.call("projects.create", { key, members: [member.id] });
    await world.call("projects.create", { key: "SHUT", members: [] });
    // A lower number is later. The first 30 are the member's, of which 2 and 27 are someone else's private ones.
    await sql`
      insert into threads (code, project_id, owner_id, title, participants, archived, last_person_at, created_at, active_at)
      select key || '-' || n, id, ${member.id}, case when n > 25 then 'Invoices and refunds' else 'Invoices' end,
        case when n in (2, 27) then '{}'::uuid[] end, n in (3, 28), at, at, at
      from generate_series(1, 630) n
      join projects on key = case when n > 30 then 'SHUT' when n % 2 = 1 then 'ODD' else 'EVEN' end,
      lateral (select date_trunc('second', now()) - interval '1 day' - n * interval '1 second' - (n <= 30)::int * interval '1 day') moment (at)`;
    await sql`
      insert into deliveries (platform, lane, state, key, event, body, thread_id, project_id, available_at, created_at)
      select case when code like 'ODD%' then 'odd' else 'even' end, code, 'done', code, 'message', '{}', id, project_id, now(), now()
      from threads where owner_id = ${member.id} order by active_at`;
  });

  const open = Array.from({ length: 30 }, (_, index) => index + 1).filter((n) => n !== 2 && n !== 27);
  test.each([
    [{}, codes(...open)],
    [{ archived: true }, codes(3, 28)],
    [{ search: "invoice" }, codes(...open)],
    [{ search: "refund" }, codes(26, 28, 29, 30)],
    [{ search: "refund", archived: false }, codes(26, 29, 30)],
    [{ search: "odd-29" }, codes(29)],
    [{ search: "odd-27" }, []],
    [{ search: "shut-31" }, []],
  ])("are all listed in order, for %j", async (filter, expected) => {
    for (const limit of [2, 1000]) {
      const listed = await readPages(member.post, "threads", { ...filter, mine: true, limit });
      expect(listed.map(({ code }) => code)).toEqual(expected);
    }
  });

  test.each([
    [{}, open],
    [{ platform: "even" }, open.filter((n) => n % 2 === 0)],
    [{ platform: "odd" }, open.filter((n) => n % 2 === 1)],
  ])("have all their deliveries listed in order, for %j", async (filter, expected) => {
    for (const limit of [2, 1000]) {
      const listed = await readPages(member.post, "deliveries", { ...filter, limit });
      expect(listed.map(({ threadCode }) => threadCode)).toEqual(codes(...expected));
    }
  });
});

test("a project with a list of members is hidden from others, until they are added", async () => {
  const member = await newMember();
  const closed = await world.project({ repositories: [], members: [] });
  const thread = await world.run(closed, []);
  const threadId = thread.code;
  const attempts = [
    ["threads.dispatch", { projectId: closed.id, text: "x" }],
    ["threads.list", { projectId: closed.key }],
    ["threads.continue", { threadId, text: "x" }],
    ...["inspect", "events", "stop", "archive", "unarchive"].map((name) => [`threads.${name}`, { threadId }]),
  ];
  const statuses = async () =>
    new Set(await Promise.all(attempts.map(async (attempt) => (await member.post(...attempt)).status)));
  expect(await statuses()).toEqual(new Set([404]));
  expect((await member.post("threads.follow", { threadId })).status).toBe(404);
  const listed = JSON.stringify([await member.post("projects.list"), await member.post("threads.list")]);
  expect(listed).not.toContain(closed.id);

  await world.call("projects.configure", { projectId: closed.key, members: [member.id] });
  expect(await statuses()).toEqual(new Set([200]));
  await tell(world, thread, "bye");
});

test("configuring a project keeps what is left out", async () => {
  const { repository: _repository, channel: _channel, ...before } = await world.project({ isDefault: true });
  expect(await world.call("projects.configure", { projectId: before.key, name: "New" })).toEqual({
    ...before,
    name: "New",
  });
});

describe("attachments", () => {
  const upload = async () => (await world.call("attachments.upload", { name: "a.txt", base64: btoa("hi") })).id;

  test("one upload can be read in each thread that it is sent to, by that thread's readers alone", async () => {
    const [members, id] = [[await newMember(), await newMember()], await upload()];
    const sent = await Promise.all(
      members.map(async (member) => {
        const theirs = await world.project({ repositories: [], members: [member.id] });
        const [message] = await world.events(await world.run(theirs, [], { attachmentIds: [id] }), "message");
        return { attachmentId: message.attachments[0].id };
      }),
    );
    const read = (member) =>
      Promise.all(sent.map(async (file) => (await member.post("attachments.download", file)).base64));
    expect(await Promise.all(members.map(read))).toEqual([
      [btoa("hi"), undefined],
      [undefined, btoa("hi")],
    ]);
  });

  test("one that reached no thread is deleted after a week, with its content", async () => {
    const [sent, unsent, recent] = [await upload(), await upload(), await upload()];
    await world.run(project, [], { attachmentIds: [sent] });
    const { hub } = world;
    const sql = hub.db.$client;
    const age = (id, days) =>
      sql`update attachments set created_at = ${new Date(Date.now() - days * DAY_MS).toISOString()} where id = ${id}`;
    await Promise.all([age(sent, 8), age(unsent, 8), age(recent, 6)]);
    await retentionJob(randomUUID()).run(hub, "all", new AbortController().signal);
    const download = async (attachmentId) => (await post("attachments.download", { attachmentId })).status;
    expect(await Promise.all([sent, unsent, recent].map(download))).toEqual([200, 404, 200]);
    expect(await sql`select from attachments where id = ${unsent}`).toHaveLength(0);
    expect(await hub.objects.get(`attachments/${unsent}`)).toBeUndefined();
  });
});

test("an open stream ends when its token is revoked, its user suspended or its thread closed, and no other", async () => {
  const [staying, revoked, suspended, removed] = await Promise.all(Array.from({ length: 4 }, newMember));
  const { key: projectId } = await world.project({ repositories: [] });
  const { code: threadId } = await world.run({ key: projectId }, []);
  async function open({ token }, name, input = {}) {
    const request = { method: "POST", headers: { authorization: `Bearer ${token}` }, body: JSON.stringify(input) };
    const response = await fetch(`${world.url}/api/v1/${name}`, request);
    expect(response.status).toBe(200);
    return response;
  }
  const kept = await open(staying, "threads.follow", { threadId });
  const cut = await Promise.all([
    open(revoked, "threads.follow", { threadId }),
    open(revoked, "threads.feed"),
    open(suspended, "threads.feed"),
    open(removed, "threads.follow", { threadId }),
  ]);
  await world.call("tokens.revoke", { tokenId: revoked.tokenId });
  await world.call("users.configure", { userId: suspended.id, suspended: true });
  await world.call("projects.configure", { projectId, members: [staying.id, revoked.id, suspended.id] });
  await Promise.allSettled(cut.map((response) => response.text()));

  await world.call("threads.continue", { threadId, text: "still-heard" });
  let heard = "";
  for await (const text of kept.body.pipeThrough(new TextDecoderStream())) {
    heard += text;
    if (heard.includes("still-heard")) break;
  }
  expect(heard).toContain("still-heard");
  await world.settled({ code: threadId });
});

describe("tokens", () => {
  test("a call with none, or with an unknown one, gets 401", async () => {
    for (const token of ["", "rouse_unknown"])
      expect(await post("projects.list", {}, token)).toMatchObject({ status: 401 });
  });

  test("one acts as its user until it is revoked, and is neither stored nor shown again", async () => {
    const member = await newMember();
    expect(await member.post("users.me")).toMatchObject({ id: member.id, role: "member" });
    const kept = [await member.post("tokens.list"), await world.hub.db.$client`select * from api_tokens`];
    expect(JSON.stringify(kept)).not.toContain(member.token);
    await member.post("tokens.revoke", { tokenId: member.tokenId });
    expect(await member.post("users.me")).toMatchObject({ status: 401 });
  });

  test("a member's does nothing that is an admin's, or another user's", async () => {
    const [member, other] = [await newMember(), await newMember()];
    const attempts = [
      ["projects.create", { key: "MINE" }],
      ["projects.configure", { projectId: project.key, members: [member.id] }],
      ["users.configure", { userId: member.id, role: "admin" }],
      ["accounts.allow", { platform: "slack", externalId: "U0GUEST" }],
      ["tokens.create", { name: "x", userId: other.id }],
      ["tokens.list", { userId: other.id }],
    ];
    for (const attempt of attempts) expect(await member.post(...attempt)).toMatchObject({ status: 403 });
    expect(await member.post("tokens.revoke", { tokenId: other.tokenId })).toMatchObject({ status: 404 });
  });
});

test("the OpenAPI document describes the operations", async () => {
  const { paths } = await (await fetch(`${world.url}/api/v1/openapi.json`)).json();
  expect(paths["/threads.continue"].post.requestBody.content["application/json"].schema.required).toEqual([
    "threadId",
    "text",
  ]);
});
