// Generated from the list of operations: a new one is covered at once, or fails here until it has a sample input.
import { randomUUID } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { operations } from "../../../apps/api/operations.ts";
import { callTool } from "../../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { createLink } from "../../../core/access/link/link-secrets.ts";
import { onlyReads } from "../../../core/audit/audited.ts";
import { confirmations } from "../../../core/confirmations/tables.ts";
import { inChange } from "../../../core/store/change.ts";
import { useWorld } from "../../support/world.ts";

const world = useWorld({
  env({ folder }) {
    mkdirSync(join(folder, "channel/noarch"), { recursive: true });
    writeFileSync(join(folder, "channel/noarch/repodata.json"), '{"packages":{}}');
    return { ROUSE_PACKAGE_CHANNEL: `file://${folder}/channel` };
  },
});

/** In the name or text of everything that is closed to the other member. */
const CLOSED = "hush";
/** An operation that is given one of these is about something closed. */
const CLOSED_FIELDS =
  /^(projectId|threadId|messageId|attachmentId|automationId|confirmationId|tokenId|userId|externalId)$/;

const people = {};
let samples = {};
let ownInputs = {};

async function addMember(name) {
  const { id } = await world.call("users.create", { name });
  return { id, ...(await world.call("tokens.create", { name, userId: id })), userId: id };
}

beforeAll(async () => {
  const [owner, other, spare, merged] = await Promise.all(["Owner", "Other", "Spare", "Merged"].map(addMember));
  Object.assign(people, { owner, other });
  const asOwner = (name, input) => world.call(name, input, owner.token);
  const repository = await world.github.createRepository(`acme/${CLOSED}`, { "README.md": "# Closed\n" });
  const project = {
    key: CLOSED,
    repositories: [{ name: repository.name }],
    members: [owner.userId],
    slackChannels: ["C0HUSH"],
  };
  const { id: projectId } = await world.call("projects.create", project);
  const attachment = await asOwner("attachments.upload", { name: `${CLOSED}.txt`, base64: "aGk=" });
  const cue = world.cue([callTool("watch", { kind: "webhook", note: CLOSED }), CLOSED]);
  const thread = await asOwner("threads.dispatch", {
    projectId,
    text: `${CLOSED} ${cue}`,
    attachmentIds: [attachment.id],
  });
  const { activity } = await world.settled(thread);
  const trigger = { kind: "webhook" };
  const automation = await asOwner("automations.create", { projectId, name: CLOSED, prompt: CLOSED, trigger });
  await asOwner("environments.save", { projectId, repositories: {} });
  await asOwner("drive.save", { path: "AGENTS.md", content: CLOSED });
  await world.call("drive.save", { path: "AGENTS.md", content: "Mine." }, other.token);
  await world.call("caps.set", { scope: "project", projectId, dollars: 1000 });
  await world.slack.say({ text: CLOSED, channel: "C0HUSH" });
  const delivery = await waitFor("a delivery", async () => (await world.call("deliveries.list")).deliveries[0]);
  const confirmationId = randomUUID();
  const asked = { tool: "no_such_tool", input: {}, summary: CLOSED, createdAt: new Date() };
  await world.hub.db.insert(confirmations).values({ id: confirmationId, threadId: thread.id, ...asked });
  await world.hub.db
    .$client`insert into accounts (platform, external_id, user_id) values ('slack', 'U0OWNER', ${owner.userId})`;
  await world.hub.db
    .$client`insert into accounts (platform, external_id, user_id) values ('github', ${String(world.github.person("maintainer").id)}, ${owner.userId})`;
  await repository.commit({ "new.txt": "new\n" }, "topic");
  const pull = await repository.openPull({ head: "topic" });
  const link = (externalId) =>
    inChange(world.hub, (change) =>
      createLink(change, { platform: "slack", externalId, name: "New", standing: "member" }),
    );

  samples = {
    ...{ projectId, threadId: thread.id, messageId: thread.messageId, attachmentId: attachment.id, confirmationId },
    ...{ watchId: activity[0].id, automationId: automation.id, deliveryId: delivery.id },
    ...{ userId: owner.userId, tokenId: (await asOwner("tokens.create", { name: CLOSED })).id },
    ...{ platform: "slack", externalId: "U0OWNER", repository: repository.name, number: pull.number, commit: pull.sha },
    ...{
      key: "NEW",
      name: "sample",
      text: "Go on.",
      prompt: "Go on.",
      value: "a sample value",
      content: "SAMPLE=1",
      query: "sample",
    },
    ...{ path: "AGENTS.md", paths: [], base64: "aGk=", repositories: {}, version: 1, enabled: false, scope: "user" },
    ...{ trigger, mode: "off", part: "slack", settings: {}, dollars: 1000 },
  };
  ownInputs = {
    "accounts.link": async () => ({ token: await link(`U0${randomUUID()}`) }),
    "users.merge": () => ({ userId: spare.userId, otherUserId: merged.userId }),
    "caps.set": () => ({ scope: "project", projectId, dollars: 1000 }),
    "mcp.save": () => ({ projectId, name: "sample", command: "true" }),
    "connect.finishGitHub": () => ({ code: "sample", state: "sample" }),
  };
});

/** Each field that the operation needs, and each that would aim it at something closed. */
function inputsFor(name) {
  if (ownInputs[name]) return [ownInputs[name]];
  const fields = Object.entries(operations[name]["~orpc"].inputSchema.shape);
  const needed = fields.filter(([, schema]) => !schema.safeParse(undefined).success).map(([field]) => field);
  const unknown = needed.filter((field) => !(field in samples));
  if (unknown.length > 0) throw new Error(`Give ${unknown.join(" and ")} a sample value in this file.`);
  const aims = fields.map(([field]) => field).filter((field) => CLOSED_FIELDS.test(field) && !needed.includes(field));
  return [needed, ...aims.map((aim) => [...needed, aim])].map(
    (chosen) => () => Object.fromEntries(chosen.map((field) => [field, samples[field]])),
  );
}

async function attempt(name, input, token) {
  const headers = token ? { authorization: `Bearer ${token}` } : {};
  const response = await fetch(`${world.url}/api/v1/${name}`, { method: "POST", headers, body: JSON.stringify(input) });
  const isStream = response.headers.get("content-type").includes("event-stream");
  return {
    status: response.status,
    text: isStream ? await response.body.cancel().then(() => "") : await response.text(),
  };
}

const isForAdmins = (name) => operations[name]["~orpc"].meta.access === "admin";
const names = Object.keys(operations);

test.each(names)("%s refuses a stranger", async (name) => {
  const input = await inputsFor(name)[0]();
  expect((await attempt(name, input)).status).toBe(401);
  expect((await attempt(name, input, "rouse_unknown")).status).toBe(401);
});

test.each(names)("%s gives a member nothing that is closed to them", async (name) => {
  for (const makeInput of inputsFor(name)) {
    const input = await makeInput();
    const { status, text } = await attempt(name, input, people.other.token);
    const isClosed = Object.keys(input).some((field) => CLOSED_FIELDS.test(field));
    expect(isForAdmins(name) ? [403] : isClosed ? [403, 404] : [200], text).toContain(status);
    expect(text.toLowerCase()).not.toContain(CLOSED);
    if (status === 200) expect(text).not.toContain(samples.projectId);
  }
});

/** Refusals that come after the access check. Any operation may also find things in the wrong state, which is a 409. */
const LATER_REFUSALS = { "connect.finishGitHub": /did not begin/ };
const removes = (name) => /\.(delete|remove|revoke|unlink|archive|decline|merge)$/.test(name);
const stage = (name) => (onlyReads(name) ? 0 : removes(name) ? 2 : 1);

test.each(names.toSorted((left, right) => stage(left) - stage(right)))("%s lets the owner in", async (name) => {
  for (const makeInput of inputsFor(name)) {
    const { status, text } = await attempt(
      name,
      await makeInput(),
      isForAdmins(name) ? world.token : people.owner.token,
    );
    if (LATER_REFUSALS[name] && status !== 200) expect(text).toMatch(LATER_REFUSALS[name]);
    else expect([200, 409], text).toContain(status);
  }
});
