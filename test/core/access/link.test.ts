import { randomUUID } from "node:crypto";
import { sql } from "drizzle-orm";
import { expect, test } from "vitest";
import { MENTION } from "../../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { findAccount, findCommander } from "../../../core/access/people.ts";
import { FIRST_ADMIN_ID } from "../../../core/access/tokens.ts";
import { MINUTE_MS } from "../../../core/clock.ts";
import { changeSettings, findSettings } from "../../../core/settings/store-settings.ts";
import { inChange } from "../../../core/store/change.ts";
import { drained, openIssue, useLinearWorld } from "../../support/linear.ts";

const world = useLinearWorld();

const unique = () => `k${randomUUID().slice(0, 8)}`;
const meet = (platform, traits = {}) => {
  const person = {
    platform,
    externalId: unique(),
    name: platform,
    standing: "member",
    isEmailVerified: true,
    ...traits,
  };
  return inChange(world.hub, (change) => findCommander(change, person));
};
const tokenOf = async ({ id }) => (await world.call("tokens.create", { name: "t", userId: id })).token;
const userOf = async ({ id }) => (await findAccount(world.hub.db, { platform: "linear", externalId: id })).user;

/** A new Linear member, who says things in one session and gets the hub's one answer to each. */
async function linearPerson() {
  const { linear } = world;
  const account = linear.workspace.addUser(unique());
  const issue = linear.workspace.addIssue("ANY", "Linking");
  const session = await linear.mention(issue, "@capy !link", account);
  await drained(world);
  expect(linear.answers(session)).toHaveLength(1);
  const say = async (text, user = account) => {
    const before = linear.answers(session).length;
    await linear.prompt(session, text, { user });
    await drained(world);
    expect(linear.answers(session)).toHaveLength(before + 1);
    return linear.answers(session).at(-1).body;
  };
  return { account, say, token: /\/link\/(\w+)/.exec(linear.answers(session)[0].body)[1] };
}

const codeFor = async (user, token) => (await world.call("accounts.link", { token }, await tokenOf(user))).code;

test.each([
  ["both are verified, in any case", {}, (email) => ({ email: email.toUpperCase() }), true],
  ["the first is not verified", { isEmailVerified: false }, () => ({}), false],
  ["the second is not verified", {}, () => ({ isEmailVerified: false }), false],
  ["both are on one platform", { platform: "linear" }, () => ({}), false],
  ["they only look alike", {}, (email) => ({ email: email.replace("k", "\u212a") }), false],
])("two accounts with one address, where %s", async (_, first, second, isLinked) => {
  const email = `${unique()}@example.com`;
  const one = await meet("slack", { email, ...first });
  const other = await meet("linear", { email, ...second(email) });
  expect(other.id === one.id).toBe(isLinked);
});

test("three accounts that arrive at once are one user, who may be one that an admin made", async () => {
  const meetAll = (email) => Promise.all(["slack", "linear", "github"].map((platform) => meet(platform, { email })));
  expect(new Set((await meetAll(`${unique()}@example.com`)).map(({ id }) => id)).size).toBe(1);
  const made = await world.call("users.create", { name: "Made", email: `${unique()}@example.com` });
  expect((await meetAll(made.email)).map(({ id }) => id)).toEqual(Array(3).fill(made.id));
});

test("changing an account's address to someone else's gains nothing, and its old address draws nobody", async () => {
  const [old, email, externalId] = [`${unique()}@example.com`, `${unique()}@example.com`, unique()];
  const victim = await meet("slack", { email });
  const changer = await meet("linear", { externalId, email: old });
  expect((await meet("linear", { externalId, email })).id).toBe(changer.id);
  expect([victim.id, changer.id]).not.toContain((await meet("github", { email })).id);
  expect((await meet("github", { email: old })).id).not.toBe(changer.id);
});

test("a suspended user does not come back through a new account", async () => {
  const email = `${unique()}@example.com`;
  await world.call("users.configure", { userId: (await meet("slack", { email })).id, suspended: true });
  expect(await meet("linear", { email })).toBeUndefined();
});

test("a link and its code make one user, with the threads, projects, settings and tokens of both", async () => {
  const { account, say, token } = await linearPerson();
  const [main, other] = [await meet("github", { name: "Main Name" }), await userOf(account)];
  const [mainToken, otherToken] = [await tokenOf(main), await tokenOf(other)];
  const { project, issue, thread } = await openIssue(world, {}, { members: [other.id] });
  issue.team.visibility = "private";
  const session = await world.linear.delegate(issue, { creator: account });
  await waitFor("the answer", () => world.linear.answers(session)[0]);
  const shared = await world.project({ members: [main.id, other.id] });
  const setVariable = (name, token) =>
    world.call(
      "variables.set",
      { projectId: shared.key, name, value: `value-of-${unique()}`, scope: "personal" },
      token,
    );
  await Promise.all([
    setVariable("BOTH", mainToken),
    setVariable("BOTH", otherToken),
    setVariable("OTHER", otherToken),
  ]);
  await changeSettings(world.hub.db, other.id, { reactions: { ci: "ignore", conflicts: "ignore" } });
  await changeSettings(world.hub.db, main.id, { reactions: { conflicts: "context" } });
  await expect(world.call("threads.inspect", { threadId: thread.code }, mainToken)).rejects.toThrow("no thread");

  const code = await codeFor(main, token);
  expect(await say(`@capy !link \`${code.toLowerCase()}\``)).toContain("Linked");
  expect(await userOf(account)).toMatchObject({ id: main.id, name: "Main Name", email: account.email });
  expect(await world.call("threads.inspect", { threadId: thread.code }, mainToken)).toMatchObject({
    owner: { id: main.id },
  });
  expect(await world.call("users.me", {}, otherToken)).toMatchObject({ id: main.id });
  expect((await findSettings(world.hub.db, main.id)).user).toMatchObject({
    reactions: { ci: "ignore", conflicts: "context" },
  });
  const { projects } = await world.call("projects.list");
  expect(projects.filter(({ key }) => [project.key, shared.key].includes(key)).map(({ members }) => members)).toEqual([
    [main.id],
    [main.id],
  ]);
  const { db } = world.hub;
  expect([...(await db.execute(sql`select name from variables where user_id = ${main.id} order by 1`))]).toEqual([
    { name: "BOTH" },
    { name: "OTHER" },
  ]);

  expect((await world.call("audit.list", { action: "users.merge", userId: other.id })).records).toMatchObject([
    { details: { userId: main.id, otherUserId: other.id } },
  ]);

  // Only the records of what happened may still name the user who is gone.
  const naming = [];
  for (const { name } of await db.execute(sql`select tablename as name from pg_tables where schemaname = 'public'`)) {
    const rows = await db.execute(
      sql`select from ${sql.identifier(name)} as row where row::text like ${`%${other.id}%`}`,
    );
    if (rows.count > 0 && !["entries", "audit_log"].includes(name)) naming.push(name);
  }
  expect(naming).toEqual([]);
  await expect(codeFor(main, token)).rejects.toThrow("used, replaced or expired");
});

test("whoever else opens a public link, or copies its code, gains nothing", async () => {
  const [victim, bystander] = [await linearPerson(), await linearPerson()];
  const [main, snoop] = [await meet("slack"), await meet("slack")];
  const snoopsCode = await codeFor(snoop, victim.token);
  const code = await codeFor(main, victim.token);
  expect(await victim.say(`!link ${code}`, bystander.account)).toContain("nothing was linked");
  expect(await bystander.say(`!link ${snoopsCode}`)).toContain("nothing was linked");
  expect(await victim.say(`!link ${code}`)).toContain("Linked");
  expect(await victim.say(`!link ${snoopsCode}`)).toContain("nothing was linked");
  expect((await userOf(victim.account)).id).toBe(main.id);
  expect([main.id, snoop.id]).not.toContain((await userOf(bystander.account)).id);
});

test.each([
  ["a wrong guess", ({ say }) => say("!link AAAAA-AAAAA")],
  ["a newer link", ({ say }) => say("!link")],
  ["15 minutes", () => world.clock.advance(15 * MINUTE_MS)],
])("a code is dead after %s", async (_, spoil) => {
  const person = await linearPerson();
  const code = await codeFor(await meet("slack"), person.token);
  await spoil(person);
  expect(await person.say(`!link ${code}`)).toContain("nothing was linked");
});

test("the first admin links a Slack account in private, and takes its name", async () => {
  const { slack } = world;
  const hintFor = async (text) => {
    const message = await slack.say({ text: `${MENTION} ${text}` });
    return waitFor("a hint", () => slack.hints(message).at(-1));
  };
  const [, token] = /\/link\/(\w+)/.exec(await hintFor("!link"));
  const { code, ...account } = await world.call("accounts.link", { token: `${world.url}/link/${token}` });
  expect(account).toEqual({ platform: "slack", name: "Demo Member" });
  await slack.say({ text: `${MENTION} !link ${code}` });
  await drained(world);
  expect(await world.call("users.me")).toMatchObject({ id: FIRST_ADMIN_ID, name: "Demo Member", role: "admin" });
  expect((await world.call("accounts.list")).accounts).toMatchObject([{ platform: "slack", externalId: "U0MEMBER" }]);
});

test("only its user or an admin unlinks an account, which then stays apart; only an admin merges", async () => {
  const [email, externalId] = [`${unique()}@example.com`, unique()];
  const user = await meet("slack", { email });
  await meet("linear", { email, externalId });
  const [own, stranger] = [await tokenOf(user), await tokenOf(await meet("slack"))];
  const account = { platform: "linear", externalId };
  await expect(world.call("accounts.unlink", account, stranger)).rejects.toThrow("You have no linear account");
  await world.call("accounts.unlink", account, own);
  const apart = await meet("linear", { email, externalId });
  expect(apart.id).not.toBe(user.id);

  const both = { userId: user.id, otherUserId: apart.id };
  await expect(world.call("users.merge", both, own)).rejects.toThrow("admin");
  await world.call("users.merge", both);
  expect((await world.call("accounts.list", {}, own)).accounts).toHaveLength(2);
});

test("a suspended user's account stays suspended when it is unlinked", async () => {
  const [email, externalId] = [`${unique()}@example.com`, unique()];
  const user = await meet("slack", { email });
  await meet("linear", { email, externalId });
  await world.call("users.configure", { userId: user.id, suspended: true });
  await world.call("accounts.unlink", { platform: "linear", externalId });
  expect(await meet("linear", { email, externalId })).toBeUndefined();
});

test("a merge keeps the instructions and skills of both, and their threads on a folder that both offered", async () => {
  const [main, other] = [await meet("slack"), await meet("linear")];
  const [mainToken, otherToken] = [await tokenOf(main), await tokenOf(other)];
  await world.call("drive.save", { path: "AGENTS.md", content: "Be brief." }, mainToken);
  await world.call("drive.save", { path: "AGENTS.md", content: "Use tabs." }, otherToken);
  await world.call("drive.save", { path: "skills/ship/SKILL.md", content: "Ship it." }, otherToken);
  const query = world.hub.db.$client;
  const [live, old] = await query`insert into computers (owner_id, name, folder, records, connected_until)
    values (${other.id}, 'laptop', '/src', '/r', now()), (${main.id}, 'laptop', '/src', '/r', 'epoch') returning id`;
  const thread = await world.run(await world.project({ repositories: [] }), []);
  await query`update threads set computer_id = ${old.id} where code = ${thread.code}`;

  const both = { userId: main.id, otherUserId: other.id };
  await world.call("users.merge", both);
  const read = async (path) => (await world.call("drive.read", { path }, mainToken)).content;
  expect([await read("AGENTS.md"), await read("skills/ship/SKILL.md")]).toEqual(["Be brief.\n\nUse tabs.", "Ship it."]);
  const computers = await query`select computers.id, computers.owner_id as "ownerId"
    from threads join computers on computers.id = computer_id where code = ${thread.code}`;
  expect([...computers]).toEqual([{ id: live.id, ownerId: main.id }]);

  await world.call("users.configure", { userId: main.id, suspended: true });
  const { records } = await world.call("audit.list", { action: "users.", limit: 2 });
  expect(records.map(({ details }) => details)).toEqual([{ userId: main.id, suspended: true }, both]);
});
