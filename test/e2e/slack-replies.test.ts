import { describe, expect, test } from "vitest";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { post } from "../../core/outbox/post.ts";
import { inChange } from "../../core/store/change.ts";
import { shownBy, useSlack } from "../support/slack.ts";
import { gate, useWorld } from "../support/world.ts";

const world = useWorld({ env: { ROUSE_URL: "https://hub.example" } });
const { ask, askAndHold, drained, quiet, sql, threadOf } = useSlack(world);
const rateLimited = (seconds) => ({ status: 429, headers: { "retry-after": String(seconds) } });
const refused = (error) => ({ status: 200, body: { ok: false, error } });
const statusOf = (mention) => waitFor("a status message", () => world.slack.posted(mention, "status").at(-1));
const agentStatuses = ({ channel, ts }) => world.slack.workspace.agentStatuses.get(`${channel}:${ts}`);

/** A Slack thread whose turn is over, and a way to put items in its outbox. */
async function idleThread() {
  const { mention } = await ask([]);
  await quiet();
  const thread = await threadOf(mention);
  const to = { platform: "slack", id: `${mention.channel}:${mention.ts}` };
  const send = (item) => inChange(world.hub, (change) => post(change, to, item, thread.id));
  const reply = (markdown) => send({ type: "reply", markdown, links: [] });
  return { mention, thread, send, reply, later: () => world.slack.replies(mention).slice(1) };
}

describe("replies", () => {
  const lines = Array.from({ length: 400 }, (_, index) => `const line${index} = a < b && c;`);
  const long = `Here:\n\`\`\`ts\n${lines.join("\n")}\n\`\`\``;

  test.each([
    ["nothing goes wrong", []],
    ["the second part meets a rate limit", [{}, { answer: rateLimited(1) }]],
    ["the second part's answer is lost", [{}, { isApplied: true, answer: { status: 504 } }]],
    [
      "a part fails, and then its answer is lost",
      [{ answer: { status: 500 } }, { isApplied: true, answer: refused("fatal_error") }],
    ],
  ])("over 9,000 characters of code come whole and once when %s", async (_, faults) => {
    const { reply, later } = await idleThread();
    for (const fault of faults) world.slack.faults.inject({ call: /chat.postMessage/, ...fault });
    await reply(long);
    await drained();
    expect(later().length).toBeGreaterThan(2);
    expect(later().flatMap((part) => /```ts\n(.*)\n```$/s.exec(part)[1].split("\n"))).toEqual(lines);
  });

  test("what Slack cannot render goes as plain text, and what it refuses is noted in the thread", async () => {
    const { thread, reply, later } = await idleThread();
    world.slack.faults.inject({ call: /chat.postMessage/, answer: refused("is_archived") });
    world.slack.faults.inject({ call: /chat.postMessage/, answer: refused("invalid_blocks") });
    await reply("lost");
    await reply("| a | b |");
    await drained();
    expect(later()).toEqual(["| a | b |"]);
    expect(await world.events(thread, "warning")).toMatchObject([{ text: expect.stringContaining("is_archived") }]);
  });

  test("a file goes back once, though the answer to its upload is lost", async () => {
    const { slack } = world;
    slack.faults.inject({ call: /completeUpload/, isApplied: true, answer: { status: 504 } });
    const sending = callTool("send_file", { path: "/tmp/out.csv", caption: "For <!channel>" });
    const { mention } = await ask([runBash("printf a,b > /tmp/out.csv"), sending]);
    await quiet();
    const shared = slack.workspace.thread(mention.channel, mention.ts).filter(({ files }) => files);
    expect(shared).toMatchObject([{ text: "For &lt;\u200b!channel&gt;", files: [{ name: "out.csv" }] }]);
    expect(Buffer.from(slack.workspace.files.get(shared[0].files[0].id).bytes).toString()).toBe("a,b");
  });
});

describe("the status message", () => {
  test("is one for a turn, says what the agent does, and leaves a short answer to appear once", async () => {
    const held = gate("Yes.");
    const { mention } = await ask([{ text: "Looking <!here>", ...runBash("echo checking") }, held.step]);
    const status = await statusOf(mention);
    const { code } = await threadOf(mention);
    await waitFor("the command to show", () => shownBy(status).includes("echo checking"));
    expect(shownBy(status)).toBe(
      `:hourglass_flowing_sand: Working · <https://hub.example/threads/${code}|${code}>\nLooking &lt;!here&gt;\nbash \`echo checking\`\n[Stop]`,
    );
    held.open();
    await quiet();
    expect(world.slack.posted(mention, "status").map(shownBy)).toEqual([expect.stringMatching(/Done · <[^>]+>$/)]);
    expect(world.slack.replies(mention)).toEqual(["Yes."]);
    expect(agentStatuses(mention)).toEqual(["processing", "active"]);
  });

  test.each([
    ["its Stop button", (_, status, user) => world.slack.press(status, "stop", user)],
    ["Slack's own Stop", (mention, _, user) => world.slack.stopSession(mention, user)],
    ["!stop", (thread, _, user) => world.slack.say({ thread, user, text: "!stop" })],
  ])("%s ends the turn, for a member only", async (_, stop) => {
    const { mention, request } = await askAndHold();
    const status = await statusOf(mention);
    await stop(mention, status, "U0GUEST");
    await drained();
    expect(await world.inspect(await threadOf(mention))).toMatchObject({ status: "working" });
    await stop(mention, status, "U0SECOND");
    await request.closed;
    await quiet();
    expect(shownBy(status)).toMatch(/Stopped · <[^>]+>$/);
    expect(world.slack.replies(mention)).toEqual(["Stopped."]);
    expect(agentStatuses(mention).at(-1)).toBe("active");
  });

  test("works without Slack's agent status, and an old Stop button leaves a later turn alone", async () => {
    world.slack.workspace.hasAgentSessions = false;
    const turns = [gate("One."), gate("Two.")];
    const { mention } = await ask(turns.map(({ step }) => step));
    const old = structuredClone(await statusOf(mention));
    turns[0].open();
    await quiet();
    await world.slack.say({ thread: mention, text: "more" });
    await turns[1].reached;
    await world.slack.press(old, "stop");
    await drained();
    turns[1].open();
    await quiet();
    world.slack.workspace.hasAgentSessions = true;
    expect(world.slack.replies(mention)).toEqual(["One.", "Two."]);
    expect(await sql`select 1 from outbox where state = 'failed' and item ->> 'type' = 'progress'`).toHaveLength(0);
  });

  test("says what a turn left it waiting on, until the next one; a long turn renews Slack's status", async () => {
    const { mention, thread, send } = await idleThread();
    const report = (turn, state, waitingOn = []) =>
      send({ type: "progress", code: thread.code, title: "t", turn, state, actions: [], waitingOn }).then(drained);
    await report(100, "finished", ["Waiting on api#2 checks"]);
    const waiting = await statusOf(mention);
    expect(shownBy(waiting)).toBe(`:hourglass: Waiting · ${thread.code}\nWaiting on api#2 checks`);
    await report(200, "working");
    expect(shownBy(waiting)).toBe(`:white_check_mark: Done · ${thread.code}`);
    const before = agentStatuses(mention).length;
    for (const _ of ["20 minutes", "40 minutes"]) {
      world.clock.advance(20 * 60_000);
      await report(200, "working");
    }
    expect(agentStatuses(mention).slice(before)).toEqual(["processing"]);
  });

  test("never holds an answer up, and is put right when the rate limit passes", async () => {
    const { mention, open } = await askAndHold();
    const status = await statusOf(mention);
    await drained();
    world.slack.faults.inject({ call: /chat.update/, answer: rateLimited(600) });
    open();
    await waitFor("the reply", () => world.slack.replies(mention)[0]);
    await waitFor(
      "the refusal",
      async () => (await sql`select 1 from outbox where state = 'pending' and reason like '%rate limit'`)[0],
    );
    expect(shownBy(status)).toContain("[Stop]");
    world.clock.advance(600_000);
    await drained();
    expect(shownBy(status)).toContain("Done");
  });
});

describe("a pull request's card", () => {
  const pull = { repository: "acme/api", number: 7, url: "https://git.example/7", headSha: "a".repeat(40) };
  const card = { type: "pull_request", ...pull, title: "Fix <b>", state: "open", checks: "running", review: "none" };

  test("is one message that follows checks, review, conflicts and the merge", async () => {
    const { mention, send } = await idleThread();
    world.slack.faults.inject({ call: /chat.postMessage/, isApplied: true, answer: { status: 504 } });
    const shown = [];
    for (const change of [
      {},
      { checks: "failed", hasConflict: true },
      { checks: "passed", review: "approved" },
      { state: "merged" },
    ]) {
      await send({ ...card, ...change });
      await drained();
      shown.push(...world.slack.posted(mention, "card").map((message) => shownBy(message).replace(/:\w+: /g, "")));
    }
    expect(shown.map((text) => text.replace("<https://git.example/7|acme/api#7> Fix &lt;b&gt;\n", ""))).toEqual([
      "Open · Checks running · No review · No conflicts · `aaaaaaa`\n[Merge]",
      "Open · Checks failed · No review · Conflicts · `aaaaaaa`",
      "Open · Checks passed · Approved · No conflicts · `aaaaaaa`\n[Merge]",
      "Merged · `aaaaaaa`",
    ]);
  });

  test.each([
    ["the card's Merge button", (mention) => world.slack.posted(mention, "card")[0]],
    ["the confirmation's Merge button", (mention) => world.slack.posted(mention, "message")[0]],
    ["!merge", () => undefined],
  ])("%s merges, for someone who may", async (_, findButton) => {
    const { slack } = world;
    const { channel, repository } = await world.project();
    const script = [
      runBash("git checkout -qb fix && echo a > a && git add a && git commit -qm Fix"),
      callTool("open_pull_request", { title: "Fix", body: "Fixes it." }),
      callTool("merge_pull_request", { number: 1 }),
    ];
    const { mention } = await ask(script, { channel });
    await quiet();
    const card = await waitFor("the card", () => slack.posted(mention, "card")[0]);
    expect(slack.replies(mention)[0]).toContain(`\`!merge ${repository.name}#1\``);
    const merge = (user) =>
      findButton(mention)
        ? slack.press(findButton(mention), "merge", user)
        : slack.say({ thread: mention, user, text: "!merge" });

    await merge("U0GUEST");
    await merge("U0SECOND");
    await waitFor("the refusal", () => slack.replies(mention).some((reply) => /write access/.test(reply)));
    expect(repository.pulls[0].mergedBy).toBeFalsy();

    await world.call("users.configure", { userId: (await threadOf(mention)).owner_id, role: "admin" });
    await merge("U0MEMBER");
    await waitFor("the card to say so", () => shownBy(card).includes("Merged"));
    expect(await repository.git("show", "main:a")).toBe("a");
    expect(slack.posted(mention, "card")).toHaveLength(1);
  });
});
