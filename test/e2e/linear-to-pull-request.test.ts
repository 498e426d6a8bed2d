import { expect, test } from "vitest";
import { RECEIPT_REPOSITORY, showCurrency } from "../../apps/demo/scenes/linear-delegation.ts";
import { commentEvent, sessionEvent } from "../../apps/demo/simulators/linear/events.ts";
import { STATES } from "../../apps/demo/simulators/linear/workspace.ts";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { storeAttachment } from "../../core/attachments/attachments.ts";
import { HOUR_MS } from "../../core/clock.ts";
import { post } from "../../core/outbox/post.ts";
import { inChange } from "../../core/store/change.ts";
import { findConversation } from "../../core/wakes/conversations.ts";
import { wake } from "../../core/wakes/wake.ts";
import { linearConversation } from "../../handlers/linear/names.ts";
import { drained, HUB_URL, openIssue, quiet, reasonFor, threadsOf, useLinearWorld } from "../support/linear.ts";
import { gate } from "../support/world.ts";

const world = useLinearWorld();
const answered = (session, count = 1) => waitFor("an answer", () => world.linear.answers(session).length >= count);
const response = (body) => ({ type: "response", body });
const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);

test("a delegation becomes a question, then a pull request that the issue links to", async () => {
  const { linear, model } = world;
  const cue = world.cue(showCurrency);
  const { project, issue, thread } = await openIssue(world, { description: cue }, { files: RECEIPT_REPOSITORY });
  issue.team.guidance = "Keep pull requests small.";
  const session = await linear.delegate(issue);
  await answered(session);
  expect(issue.state).toBe(STATES.inProgress);
  await linear.prompt(session, "After the amount.");
  await answered(session, 2);

  expect(await quiet(world, thread)).toMatchObject({ title: issue.title, owner: { name: "Demo Member" } });
  const [first] = model.requestsWith(cue);
  expect(first.text).toContain(`${issue.identifier}: ${issue.title}`);
  expect(first.text).toContain("Keep pull requests small.");
  expect(first.text).not.toContain("This thread is for an agent session");
  expect(session.activities[0].type).toBe("thought");
  expect(linear.answers(session)).toEqual([
    { type: "elicitation", body: "Should the total read `EUR 12` or `12 EUR`?" },
    response(expect.stringMatching(/^A receipt now reads.*\/pull\/1\)$/s)),
  ]);
  expect(session.activities.at(-1).type).toBe("response");
  const links = [`${HUB_URL}/threads/${thread.code}`, expect.stringMatching(/\/pull\/1$/)];
  expect(issue.attachments.map(({ url }) => url)).toEqual(links);
  expect(session.externalUrls.map(({ url }) => url)).toEqual(links);
  expect(await project.repository.git("show", "receipt-currency:receipt.sh")).toContain("$1 EUR");
  expect(linear.replies(issue)).toEqual([]);
});

test("a comment with no session becomes a pull request and reply comments, with the issue as background", async () => {
  const { linear, model } = world;
  const attachments = [{ title: "Crash report", url: "https://errors.example/7" }];
  const details = { description: "Seen in Lyon.", attachments, labels: ["bug"] };
  const { project, issue, thread } = await openIssue(world, details, { files: RECEIPT_REPOSITORY });
  for (let count = 0; count < 120; count++) linear.workspace.addComment(issue, `Remark ${count}.`);
  linear.workspace.addComment(issue, "aside: the customer is cross");
  const cue = world.cue(showCurrency);
  const comment = linear.workspace.addComment(issue, `@capy ${cue}`);
  linear.workspace.addComment(issue, "Written afterwards.");
  await linear.announce(commentEvent(linear.workspace, comment));
  await waitFor("the question", () => linear.replies(issue)[0]);
  await linear.comment(issue, "After the amount.", { parentId: comment.id });
  await waitFor("the answer", () => linear.replies(issue)[1]);
  await quiet(world, thread);

  const [{ text }] = model.requestsWith(cue);
  expect(text).toMatch(/export is slow.*bug.*Lyon.*errors\.example\/7.*Remark 20\..*Remark 119\./s);
  expect(text).not.toMatch(/cross|afterwards|Remark 19\./);
  expect(comment.reactions).toEqual(["eyes"]);
  expect(issue.comments.at(-1)).toMatchObject({ parentId: comment.id, body: expect.stringContaining("/pull/1") });
  expect(project.repository.pulls).toHaveLength(1);
  expect(issue.attachments).toHaveLength(3);
  expect(issue.state).toBe(STATES.todo);
});

test.each([
  ["the comment first", false, "root"],
  ["the session first", true, "root"],
  ["the comment first, in a reply", false, "reply"],
  ["the session first, in a reply", true, "reply"],
  ["the comment first, with the session in a thread of its own", false, "apart"],
  ["the session first, in a thread of its own", true, "apart"],
])("both events for one mention are one turn: %s", async (_, isSessionFirst, place) => {
  const { linear, model } = world;
  const { workspace } = linear;
  const { project, issue, thread } = await openIssue(world);
  const held = gate("Looked.");
  const cue = world.cue([held.step, "Again."]);
  const root = place === "root" ? undefined : workspace.addComment(issue, "Anyone?");
  const comment = workspace.addComment(issue, `${workspace.app.url} ${cue}`, { parentId: root?.id });
  const session = workspace.addSession(
    issue,
    place === "apart" ? { sourceCommentId: comment.id } : { comment: root ?? comment },
  );
  const events = [commentEvent(workspace, comment), sessionEvent(workspace, session)];
  await linear.announce(...(isSessionFirst ? events.reverse() : events));
  await held.reached;
  await drained(world);
  held.open();
  await quiet(world, thread);
  expect(model.requestsWith(cue)).toHaveLength(1);

  await linear.prompt(session, "@capy and once more");
  await quiet(world, thread);
  expect(await threadsOf(world, project)).toHaveLength(1);
  expect(model.requestsWith(cue)).toHaveLength(2);
  expect(linear.answers(session)).toEqual([response("Looked."), response("Again.")]);
  expect(linear.replies(issue)).toEqual([]);
});

test("a reply whose comment got through unnoticed is not said again in a session that has arrived since", async () => {
  const { linear } = world;
  const [{ issue, thread }, posted] = [await openIssue(world), gate()];
  linear.faults.inject({ call: /createComment/, isApplied: true, hold: posted.step, answer: { status: 502 } });
  const comment = await linear.comment(issue, `@capy ${world.cue(["Looked."])}`);
  await posted.reached;
  const session = linear.workspace.addSession(issue, { comment });
  await linear.announce(sessionEvent(linear.workspace, session));
  await waitFor(
    "the session",
    async () => (await world.hub.db.$client`select from linear_sessions where id = ${session.id}`).count,
  );
  posted.open();
  await quiet(world, thread);
  expect(linear.replies(issue)).toEqual(["Looked."]);
  expect(linear.answers(session)).toEqual([response("Answered in a comment.")]);
});

test("a session that arrives after its comment was answered is closed, and its guidance kept for the team", async () => {
  const { linear, model } = world;
  const { issue, thread } = await openIssue(world);
  issue.team.guidance = "Write in French.";
  const comment = await linear.comment(issue, `@capy ${world.cue(["Looked."])}`);
  await quiet(world, thread);
  const session = linear.workspace.addSession(issue, { comment });
  await linear.announce(sessionEvent(linear.workspace, session));
  await drained(world);
  expect(linear.answers(session)).toEqual([response("Answered in a comment.")]);
  expect(await world.events(thread, "turn_started")).toHaveLength(1);

  const cue = world.cue(["Vu."]);
  await linear.comment(issue, `@capy ${cue}`);
  expect((await waitFor("the model", () => model.requestsWith(cue)[0])).text).toContain("Write in French.");
  expect(await world.hub.db.$client`select from linear_guidance row where row::text like '%French%'`).toHaveLength(0);
});

test("events that share a webhookId are both handled, and an hour-old one counts once", async () => {
  const { linear } = world;
  const { project, issue, thread } = await openIssue(world);
  const [one, two] = ["one", "two"].map((word) =>
    commentEvent(linear.workspace, linear.workspace.addComment(issue, `@capy ${word}`)),
  );
  expect(one.webhookId).toBe(two.webhookId);
  const anHourAgo = Date.now() - HOUR_MS;
  await linear.deliver(one, anHourAgo);
  await linear.deliver(two);
  await quiet(world, thread);
  expect((await linear.deliver(one, anHourAgo)).status).toBe(200);
  expect((await linear.deliver(one, Date.now() - 9 * HOUR_MS)).status).toBe(401);
  const forged = await fetch(linear.webhook.url, {
    method: "POST",
    body: "{}",
    headers: { "linear-signature": "0".repeat(64) },
  });
  expect(forged.status).toBe(401);
  expect(await threadsOf(world, project)).toHaveLength(2);
  expect(await world.events(thread, "turn_started")).toHaveLength(1);
});

test("guests, integrations, synced comments and automations command nothing, until an admin allows the guest", async () => {
  const { linear } = world;
  const { workspace } = linear;
  const { project, issue } = await openIssue(world);
  const synced = workspace.addComment(issue, "@capy from Slack", { syncedWith: [{ id: "1", service: "slack" }] });
  await linear.announce(commentEvent(workspace, synced));
  await linear.comment(issue, "@capy from a bot", { botActor: { type: "github" } });
  await linear.comment(issue, "@capy from a customer", {
    user: undefined,
    externalUser: { id: "e1", name: "Customer" },
  });
  await linear.comment(issue, "@capy from another agent", { user: workspace.addUser("otherbot", { app: true }) });
  await linear.comment(issue, "@capy from myself", { user: workspace.app });
  const sessions = [
    await linear.mention(issue, "@capy from a guest", workspace.guest),
    await linear.delegate(issue, { creator: workspace.guest }),
    await linear.delegate(issue, { creator: undefined }),
    await linear.delegate(issue, { comment: synced }),
  ];
  expect(await threadsOf(world, project)).toEqual([]);
  expect(sessions.map((session) => linear.answers(session).map(({ type }) => type))).toEqual(Array(4).fill(["error"]));
  expect(await reasonFor(world, sessions[0])).toContain("guest");

  const allowed = workspace.addUser("contractor", { guest: true });
  await world.call("accounts.allow", { platform: "linear", externalId: allowed.id });
  await answered(await linear.mention(issue, "@capy from an allowed guest", allowed));
  expect(await threadsOf(world, project)).toHaveLength(1);
});

test("a member's reply takes up a session that was turned down, and a guest's is turned down again", async () => {
  const { linear } = world;
  const { issue, thread } = await openIssue(world);
  const session = await linear.delegate(issue, { creator: undefined });
  await linear.prompt(session, "go on", { user: linear.workspace.guest });
  const reply = await linear.prompt(session, world.cue(["Taken up."]));
  expect(await reasonFor(world, session)).toBe("No person asked for this");
  await quiet(world, thread);
  expect(linear.answers(session)).toMatchObject([{ type: "error" }, { type: "error" }, response("Taken up.")]);
  expect(await reasonFor(world, reply)).toBe("The thread already has this message");
});

test("a session of someone to whom the thread is closed ends with the reason", async () => {
  const { linear } = world;
  const { project, issue, thread } = await openIssue(world);
  const root = await linear.comment(issue, "@capy look");
  await quiet(world, thread);
  await world.call("projects.configure", { projectId: project.key, members: [] });
  const reply = linear.workspace.addComment(issue, "@capy again", { parentId: root.id });
  const session = await linear.delegate(issue, { sourceCommentId: reply.id });
  await drained(world);
  expect(linear.answers(session)).toEqual([{ type: "error", body: expect.stringContaining("not open") }]);
});

test("replies interrupt, steer, queue and stay aside as in Slack, and can be edited until they are read", async () => {
  const { linear, model } = world;
  const { workspace } = linear;
  const { issue, thread } = await openIssue(world);
  const held = gate();
  const cue = world.cue((request) => (request.text.includes("use a stream") ? "Streamed." : held.step(request)));
  const session = await linear.mention(issue, `@capy ${cue}`);
  const request = await held.reached;
  await linear.prompt(session, "aside lunch?");
  await linear.prompt(session, "from a guest", { user: workspace.guest });
  await linear.prompt(session, "from Slack", { syncedWith: [{ id: "1", service: "slack" }] });
  await linear.prompt(session, "!steer keep the header");
  const edited = await linear.prompt(session, "!queue then the dogs");
  const deleted = await linear.prompt(session, "!queue then delete it all");
  await linear.announce(
    commentEvent(workspace, { ...edited, body: "!queue then the docs" }, "update", { body: edited.body }),
    commentEvent(workspace, deleted, "remove"),
  );
  await drained(world);
  expect(model.requestsWith(cue)).toHaveLength(1);
  await linear.prompt(session, "use a stream");
  await request.closed;
  await answered(session, 2);
  await quiet(world, thread);

  const [, second, third, ...more] = model.requestsWith(cue);
  expect(second.text).toMatch(/keep the header.*use a stream/s);
  expect(third.latest).toContain("then the docs");
  expect(third.text).not.toMatch(/lunch|guest|from Slack|dogs|delete it all/);
  expect(more).toEqual([]);
});

test("progress shows while a command runs, and the stop signal ends it with one response", async () => {
  const { linear } = world;
  const { issue, thread } = await openIssue(world, { state: STATES.inReview });
  issue.description = world.cue([{ text: "Waiting it out.", ...runBash("sleep 600") }]);
  const session = await linear.delegate(issue);
  await waitFor("an action", () => session.activities.some(({ type }) => type === "action"));
  expect(session.activities.slice(1)).toMatchObject([
    { type: "thought", body: "Waiting it out." },
    { type: "action", action: "Running", parameter: "sleep 600" },
  ]);
  await linear.stop(session, linear.workspace.guest);
  await linear.prompt(session, "!status");
  await drained(world);
  expect(session.activities.at(-1)).toMatchObject({ type: "thought", body: expect.stringContaining("is working") });

  await linear.stop(session);
  await quiet(world, thread);
  expect(linear.answers(session)).toEqual([response("Stopped.")]);
  await linear.stop(session);
  await drained(world);
  expect(linear.answers(session)).toEqual([response("Stopped."), response("Stopped.")]);
  expect(issue.state).toBe(STATES.inReview);
});

test("a stop closes the session although the turn that it ends answers elsewhere", async () => {
  const held = gate();
  const { issue, thread } = await openIssue(world, { description: world.cue(["Looked.", held.step]) });
  const session = await world.linear.delegate(issue);
  await quiet(world, thread);
  await world.call("threads.continue", { threadId: thread.code, text: "from the API" });
  await held.reached;
  await world.linear.stop(session);
  await quiet(world, thread);
  expect(world.linear.answers(session)).toEqual([response("Looked."), response("Stopped.")]);
});

test.each([
  ["Looked.", "response"],
  ["Which one?", "elicitation"],
])("after %j, a turn on news that ends in silence closes the session again (%s)", async (answer, type) => {
  const { linear, hub } = world;
  const held = gate("");
  const { issue, thread } = await openIssue(world, { description: world.cue([answer, held.step]) });
  const session = await linear.delegate(issue);
  await quiet(world, thread);
  const { threadId } = await findConversation(hub.db, linearConversation(issue.id, session.comment.id));
  await wake(hub, { type: "news", key: "merged", target: { threadId }, source: "github", text: "It was merged." });
  await waitFor("the session to reopen", () => session.activities.at(-1).type === "thought");
  held.open();
  await quiet(world, thread);
  expect(session.activities.at(-1).type).toBe(type);
  expect(linear.answers(session)).toHaveLength(2);
});

test("a reply that is delivered before its session is read after it", async () => {
  const { linear } = world;
  const { issue, thread } = await openIssue(world, { description: "First this." });
  const session = linear.workspace.addSession(issue);
  await linear.prompt(session, "!steer Then that.");
  await drained(world);
  await linear.announce(sessionEvent(linear.workspace, session));
  await quiet(world, thread);
  const texts = (await world.events(thread, "message")).map(({ text }) => text);
  expect(texts).toEqual([expect.stringContaining("First this."), "Then that."]);
});

test("the project is the team's, else the one named, else asked for, else the default", async () => {
  const { linear } = world;
  const [{ project: routed, issue }, named, usual] = [
    await openIssue(world),
    await world.project(),
    await world.project(),
  ];
  const elsewhere = (description) => linear.workspace.addIssue("OPS", "Unrouted", { description });
  await linear.mention(issue, `@capy project=${named.key} look`);
  await linear.mention(elsewhere(), `@capy project=${named.key} look`);
  await linear.delegate(elsewhere(`project=${named.key} !stop`));
  await drained(world);
  const asked = await linear.delegate(elsewhere());
  await answered(asked);
  expect(linear.answers(asked)).toEqual([{ type: "elicitation", body: expect.stringContaining("Which project") }]);
  await linear.prompt(asked, named.key);
  await answered(asked, 2);
  await quiet(world, { code: `${named.key}-3` });
  const read = await world.events({ code: `${named.key}-3` }, "message");
  expect(read.map(({ text }) => text)).toEqual([expect.stringContaining("Unrouted")]);
  await world.call("projects.configure", { projectId: usual.key, isDefault: true });
  await linear.delegate(elsewhere());
  const counts = await Promise.all([routed, named, usual].map(async (one) => (await threadsOf(world, one)).length));
  expect(counts).toEqual([1, 3, 1]);
});

test.each([
  ["update", ["the right words"]],
  ["remove", []],
])("a request that waits for its project is never read as first written (%s)", async (action, expected) => {
  const { linear, model } = world;
  const { workspace } = linear;
  const [project] = [await world.project({ repositories: [] }), await world.project({ repositories: [] })];
  await world.hub.db.$client`update projects set is_default = false`;
  const cue = world.cue([]);
  const session = await linear.mention(workspace.addIssue("NOWHERE", "Unrouted"), `@capy ${cue}`);
  await answered(session);
  await drained(world);
  const { comment } = session;
  const { body } = comment;
  if (action === "remove") session.issue.comments.splice(session.issue.comments.indexOf(comment), 1);
  else comment.body = "@capy the right words";
  await linear.announce(commentEvent(workspace, comment, action, { body }));
  await linear.prompt(session, project.key);
  await answered(session, 2);
  const threads = await threadsOf(world, project);
  const read = await Promise.all(threads.map(async (thread) => (await world.events(thread, "message")).at(-1).text));
  expect(read).toEqual(expected);
  expect(model.requestsWith(cue)).toEqual([]);
});

test("uploads reach the model and the machine, and one that fails is named", async () => {
  const { linear, model } = world;
  const { issue, thread } = await openIssue(world, { description: `!${linear.upload("shot", PNG)}` });
  const cue = world.cue([({ text }) => runBash(`cat ${/\/[\w/.-]+\/rows\.csv/.exec(text)}`)]);
  const lost = linear.upload("lost.txt", PNG).replace(/uploads\/[\w-]+/, "uploads/none");
  await linear.mention(issue, `@capy ${cue} ${linear.upload("rows.csv", Buffer.from("a,b"))} ${lost}`);
  await quiet(world, thread);
  const [first] = model.requestsWith(cue);
  expect(JSON.stringify(first.body)).toContain(PNG.toString("base64"));
  expect(first.text).toContain('"lost.txt" could not be fetched');
  expect((await world.results(thread))[0].text).toContain("a,b");
});

test("a file, a pull request's state and a merge to confirm each reach the issue", async () => {
  const { linear, hub } = world;
  const { issue, thread } = await openIssue(world);
  const session = await linear.delegate(issue);
  await quiet(world, thread);
  const pull = { repository: "acme/api", number: 7, url: "https://git.example/pull/7", headSha: "abc" };
  const card = { type: "pull_request", ...pull, title: "Speed up", state: "open", checks: "running", review: "none" };
  const items = [
    { type: "file", attachment: await storeAttachment(hub, "after.png", PNG), caption: "It looks like this." },
    card,
    { ...card, checks: "passed", review: "changes_requested" },
    { type: "confirm_merge", ...pull },
  ];
  for (const item of items)
    await inChange(hub, (change) => post(change, linearConversation(issue.id, session.comment.id), item));
  await drained(world);

  const [, file, confirmation, ...more] = linear.answers(session);
  expect(linear.workspace.files.get(/!\[after\.png\]\(.*\/(.+)\)$/.exec(file.body)[1])).toEqual(PNG);
  expect(confirmation).toEqual({ type: "elicitation", body: expect.stringContaining("`!merge acme/api#7`") });
  expect(more).toEqual([]);
  expect(issue.attachments.slice(1)).toEqual([
    { url: pull.url, title: "acme/api#7 Speed up", subtitle: "open · checks passed · changes requested" },
  ]);
  expect(session.externalUrls).toHaveLength(2);
});

test("!new gives the session a fresh thread that knows the issue, and !mute lets only mentions through", async () => {
  const { linear, model } = world;
  const { project, issue, thread } = await openIssue(world);
  const session = await linear.mention(issue, "@capy the old request");
  await quiet(world, thread);
  const cue = world.cue(() => "Fresh.");
  await linear.prompt(session, `!new ${cue}`);
  const fresh = { code: `${project.key}-2` };
  await quiet(world, fresh);
  for (const text of ["!mute", "chatter", "@capy one more"]) await linear.prompt(session, text);
  await quiet(world, fresh);
  const { text } = model.requestsWith(cue).at(-1);
  expect(text).toMatch(/export is slow.*one more/s);
  expect(text).not.toMatch(/old request|chatter/);
  expect(await threadsOf(world, project)).toHaveLength(2);
});

test("a thread from a private team is open only to those who take part", async () => {
  const { issue, project } = await openIssue(world);
  issue.team.visibility = "private";
  await answered(await world.linear.delegate(issue));
  const { token } = await world.call("tokens.create", {
    name: "t",
    userId: (await world.call("users.create", { name: "Other" })).id,
  });
  await expect(world.call("threads.inspect", { threadId: `${project.key}-1` }, token)).rejects.toThrow("no thread");
});

test("a session on an issue that cannot be read ends with the cause", async () => {
  const { issue } = await openIssue(world);
  world.linear.workspace.issues.delete(issue.id);
  const session = await world.linear.delegate(issue);
  await drained(world);
  expect(session.activities.at(-1)).toMatchObject({ type: "error", body: expect.stringContaining("not found") });
});

test("an answer whose reply was lost is posted once", async () => {
  const { linear } = world;
  const { issue, thread, project } = await openIssue(world);
  const lost = { isApplied: true, answer: { status: 502 } };
  linear.faults.inject({ call: /createComment/, ...lost });
  linear.faults.inject({ call: /createAgentActivity/, ...lost, times: 1 });
  await linear.comment(issue, `@capy ${world.cue(["In a comment."])}`);
  await quiet(world, thread);
  const session = await linear.mention(issue, `@capy ${world.cue(["In a session."])}`);
  await quiet(world, { code: `${project.key}-2` });
  expect(linear.replies(issue)).toEqual(["In a comment."]);
  expect(session.activities.map(({ body }) => body)).toEqual(["On it.", "In a session."]);
});

test("30 issues that are delegated together are all served, through the rate limit", async () => {
  const { linear } = world;
  const { project } = await openIssue(world);
  const issues = Array.from({ length: 30 }, (_, count) => linear.workspace.addIssue(project.key, `Chore ${count}`));
  linear.allowance.reset(20, 3000);
  const sessions = await Promise.all(issues.map((issue) => linear.delegate(issue)));
  await waitFor("the limit to be met", () => linear.allowance.refused > 0);
  linear.allowance.limit = 120;
  await Promise.all(sessions.map((session) => answered(session)));
  linear.allowance.reset();
  expect(sessions.map(({ activities }) => activities.map(({ type }) => type))).toEqual(
    Array(30).fill(["thought", "response"]),
  );
  expect(issues.map(({ state, attachments }) => [state, attachments.length])).toEqual(
    Array(30).fill([STATES.inProgress, 1]),
  );
  expect(await threadsOf(world, project)).toHaveLength(30);
});
