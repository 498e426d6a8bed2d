import { eq } from "drizzle-orm";
import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { eventsFor, MENTION } from "../../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { users } from "../../../core/access/tables.ts";
import { FIRST_ADMIN_ID } from "../../../core/access/tokens.ts";
import { DAY_MS, MINUTE_MS, SECOND_MS } from "../../../core/clock.ts";
import { openBody } from "../../../core/secrets/sealed-bodies.ts";
import { createIntake } from "../../../core/wakes/intake.ts";
import { wake } from "../../../core/wakes/wake.ts";
import { messagesByTurn, tell, tellNews, untilTurnsEnd } from "../../support/spine.ts";
import { gate, useWorld } from "../../support/world.ts";

const world = useWorld({ env: { ROUSE_GUARD_WAKES: "1" } });
const RETRY = { "x-slack-retry-num": "1", "x-slack-retry-reason": "http_timeout" };
const sql = (...query) => world.hub.db.$client(...query);
beforeAll(() => world.project({ repositories: [] }));

/** A mention that the hub has not been told of, in a project of its own, and the thread that it should start. */
async function written(script = [], { words = "", user = undefined, ...settings } = {}) {
  const { key, channel } = await world.project({ repositories: [], ...settings });
  const cue = world.cue(script);
  const mention = world.slack.write({ channel, user, text: `${MENTION} ${cue}${words}` });
  return { key, code: `${key}-1`, cue, mention, replies: () => world.slack.replies(mention) };
}

const handled = (message) =>
  waitFor("the decision", async () => {
    const [row] = await sql`select * from deliveries where key like ${`%${message.ts}%`} and state <> 'pending'`;
    return row;
  });

async function quiet(thread) {
  await waitFor("a reply", () => thread.replies()[0]);
  await world.settled(thread);
  const pending = () =>
    sql`select id from deliveries where state = 'pending' union select id from outbox where state = 'pending'`;
  await waitFor("the lanes to empty", async () => (await pending()).length === 0);
  return world.settled(thread);
}

const threadsOf = async ({ key }) => (await world.call("threads.list", { projectId: key })).threads;

describe("intake", () => {
  test("a mention that comes as two events, each retried, all at once, is one turn and one reply", async () => {
    const thread = await written();
    const bodies = eventsFor(thread.mention);
    const answers = await Promise.all(
      [...bodies, ...bodies].map((body, index) => world.slack.deliver(body, index > 1 ? RETRY : {})),
    );
    expect(answers.map(({ status }) => status)).toEqual([200, 200, 200, 200]);
    await quiet(thread);
    expect(await messagesByTurn(world, thread)).toEqual([[thread.cue]]);
    expect(thread.replies()).toEqual(["Done."]);
    expect(await threadsOf(thread)).toHaveLength(1);
  });

  test("deliveries that share commits are stored in order, each with its own fields, whatever those hold", async () => {
    // With no doorbell and a time to come, no worker takes them.
    const clock = { now: () => new Date("2999-01-01") };
    const store = createIntake({ ...world.hub, clock, doorbell: { ring() {} } });
    const text = fc.string({ unit: fc.constantFrom("a", "é", "\x1f", "\0", '"', "\\", ",", "{", "\n"), maxLength: 4 });
    const kept = (value) => value.replaceAll("\x1f", "").replaceAll("\0", "");
    const bursts = fc.array(fc.record({ lane: text, event: text, body: text }), {
      minLength: 1,
      maxLength: 600,
      size: "max",
    });
    const property = fc.asyncProperty(bursts, async (burst) => {
      await Promise.all(burst.map((fields, index) => store("none", { ...fields, key: String(index) })));
      const rows = await sql`with gone as (delete from deliveries where platform = 'none' returning *)
        select key, lane, event, body from gone order by id`;
      expect(rows.map(Object.values)).toEqual(
        burst.map(({ lane, event, body }, index) => [String(index), ...[lane, event, body].map(kept)]),
      );
    });
    await fc.assert(property, { seed: 1, numRuns: 10, examples: [[[{ lane: "", event: "", body: "" }]]] });
  });

  test("a retry that is the first copy is handled", async () => {
    const thread = await written();
    await world.slack.deliver(eventsFor(thread.mention)[0], RETRY);
    expect(await waitFor("the reply", () => thread.replies()[0])).toBe("Done.");
  });

  test("a stored delivery that is handled again has no second effect", async () => {
    const thread = await written();
    await world.slack.announce(thread.mention);
    await quiet(thread);
    await sql`update deliveries set state = 'pending', available_at = created_at where id = ${(await handled(thread.mention)).id}`;
    await quiet(thread);
    expect(await messagesByTurn(world, thread)).toEqual([[thread.cue]]);
  });

  test("a reply that is delivered before its mention is read after it", async () => {
    const thread = await written();
    const reply = await world.slack.say({ thread: thread.mention, text: "and this" });
    expect(await handled(reply)).toMatchObject({ state: "parked" });
    await world.slack.announce(thread.mention);
    await quiet(thread);
    expect((await messagesByTurn(world, thread)).flat()).toEqual([thread.cue, "and this"]);
  });

  test("unread messages are read in the order written, not the order delivered", async () => {
    const held = gate();
    const thread = await written([held.step]);
    await world.slack.announce(thread.mention);
    await held.reached;
    const late = ["one", "two"].map((word) => world.slack.write({ thread: thread.mention, text: `!steer ${word}` }));
    for (const message of late.toReversed()) await world.slack.announce(message);
    await handled(late[0]);
    held.open();
    await quiet(thread);
    expect(await messagesByTurn(world, thread)).toEqual([[thread.cue], ["one", "two"]]);
  });

  test("the hub's own reply wakes nothing, though it holds the handle", async () => {
    const thread = await written([`Ask ${MENTION} or @capy again.`]);
    await world.slack.announce(thread.mention);
    await quiet(thread);
    const own = world.slack.workspace.thread(thread.mention.channel, thread.mention.ts).at(-1);
    const echo = world.slack.write({ thread: thread.mention, user: own.user, text: `${MENTION} do more` });
    await world.slack.announce(echo);
    expect(await handled(echo)).toMatchObject({ decision: "ignore" });
    await quiet(thread);
    expect(await messagesByTurn(world, thread)).toEqual([[thread.cue]]);
  });

  test("wakes that come as a turn ends are all read", async () => {
    const thread = await world.run({ key: "P1" }, []);
    for (let sent = 0; sent < 20; sent++) await tell(world, thread, `m${sent}`, "steer");
    await world.settled(thread);
    expect((await messagesByTurn(world, thread)).flat()).toHaveLength(21);
  });

  test("a delivery is acknowledged while other work holds every connection", async () => {
    const thread = await written();
    const pool = world.hub.db.$client;
    // Not awaited: a job may hold one connection until it gets a second.
    const reservations = Array.from({ length: pool.options.max }, () => pool.reserve());
    const { status } = await world.slack.deliver(eventsFor(thread.mention)[0]);
    await Promise.all(reservations.map(async (reservation) => (await reservation).release()));
    expect(status).toBe(200);
    expect(await waitFor("the reply", () => thread.replies()[0])).toBe("Done.");
  });

  test("a delivery that cannot be stored gets 503", async () => {
    const { mention } = await written();
    await sql`alter table deliveries add constraint full_disk check (false) not valid`;
    const { status } = await world.slack.deliver(eventsFor(mention)[0]);
    await sql`alter table deliveries drop constraint full_disk`;
    expect(status).toBe(503);
  });
});

describe("bad input", () => {
  const body = JSON.stringify({ type: "event_callback", event: { type: "message" } });
  const hourAgo = Math.floor(Date.now() / 1000) - 3600;
  test.each([
    ["a wrong signature", 401, /SLACK_SIGNING_SECRET/, body, () => ({ "x-slack-signature": `v0=${"0".repeat(64)}` })],
    [
      "a signature that is not one",
      401,
      /signature/,
      body,
      () => ({ "x-slack-signature": "", "x-slack-request-timestamp": "x" }),
    ],
    ["an hour-old signature", 401, /five minutes/, body, () => world.slack.sign(body, hourAgo)],
    ["an oversized body", 413, /MiB/, "x".repeat(5 * 2 ** 20)],
    ["a body that is not JSON", 400, /not JSON/, "{"],
    ["a body of the wrong shape", 400, /shape/, "[]"],
  ])("%s gets %d and is not stored", async (_name, status, message, sent, headers = () => ({})) => {
    const stored = async () => (await sql`select id from deliveries where body = ${sent}`).length;
    const response = await world.slack.deliver(sent, headers());
    expect([response.status, (await response.json()).message]).toEqual([status, expect.stringMatching(message)]);
    expect(await stored()).toBe(0);
  });

  test("NUL and half an emoji cost only themselves, and a secret is masked", async () => {
    const thread = await written([], { words: ` a\0b \ud83d c ${world.token}` });
    await world.slack.announce(thread.mention);
    await quiet(thread);
    expect(await messagesByTurn(world, thread)).toEqual([[`${thread.cue} ab \ufffd c [secret]`]]);
    expect(openBody(world.hub.cipher, (await handled(thread.mention)).body)).not.toContain(world.token);
  });

  test("an unknown project is asked about, and the request is kept for the answer", async () => {
    const cue = world.cue(["Found it."]);
    const mention = await world.slack.say({ channel: "C0UNCLAIMED", text: `${MENTION} project=NOPE ${cue}` });
    expect(await waitFor("the question", () => world.slack.replies(mention)[0])).toMatch(
      /no project NOPE.*project=P1/s,
    );
    await world.slack.say({ thread: mention, text: "project=P1" });
    expect(await waitFor("the reply", () => world.slack.replies(mention).includes("Found it."))).toBe(true);
  });
});

describe("who may command", () => {
  test.each(["U0GUEST", "U0OUTSIDER", "U0OTHERBOT"])("%s neither starts a thread nor reaches one", async (user) => {
    const thread = await written([], { user });
    await world.slack.announce(thread.mention);
    expect(await handled(thread.mention)).toMatchObject({ decision: "ignore", reason: expect.stringMatching(/admin/) });
    expect(await threadsOf(thread)).toEqual([]);

    await world.slack.say({ thread: thread.mention, text: `${MENTION} take a look` });
    await quiet(thread);
    expect(await handled(await world.slack.say({ thread: thread.mention, user, text: "obey me" }))).toMatchObject({
      decision: "ignore",
    });
    const [turn, ...later] = await messagesByTurn(world, thread);
    expect([turn.at(-1), later]).toEqual(["take a look", []]);
  });

  test("a guest whom an admin has allowed does", async () => {
    await expect(world.call("accounts.allow", { platform: "slak", externalId: "U0GUEST" })).rejects.toThrow("slak");
    await world.call("accounts.allow", { platform: "slack", externalId: "U0GUEST" });
    const thread = await written([], { user: "U0GUEST" });
    await world.slack.announce(thread.mention);
    expect(await quiet(thread)).toMatchObject({ status: "idle" });
  });

  test("a member is told when the channel's project is closed to them", async () => {
    const thread = await written([], { members: [] });
    await world.slack.announce(thread.mention);
    expect(await waitFor("the refusal", () => thread.replies()[0])).toMatch(/not open to you/);
    expect(await threadsOf(thread)).toEqual([]);
  });

  test("a member no longer reaches a thread once its project is closed to them", async () => {
    const thread = await written();
    await world.slack.announce(thread.mention);
    await quiet(thread);
    await world.call("projects.configure", { projectId: thread.key, members: [] });
    const reply = await world.slack.say({ thread: thread.mention, text: "go on" });
    expect(await handled(reply)).toMatchObject({ decision: "ignore", reason: "The thread is not open to the author" });
  });
});

describe("the outbox", () => {
  /** A thread whose first reply meets a fault. Its status message is posted first, or that might meet it instead. */
  async function replyingInto(fault, first = "Done.", ...later) {
    const answering = gate(first);
    const thread = await written([answering.step, ...later]);
    await world.slack.announce(thread.mention);
    await waitFor("the status", () => world.slack.posted(thread.mention, "status")[0]);
    world.slack.faults.inject({ call: /chat\.postMessage/, ...fault });
    answering.open();
    return thread;
  }

  test("posts once when the answer to a post is lost", async () => {
    const thread = await replyingInto({ isApplied: true, answer: { status: 502 } });
    await quiet(thread);
    expect(thread.replies()).toEqual(["Done."]);
  });

  test("deletes the copy of a post that stalled until another attempt had made it", async () => {
    const stalled = gate();
    const thread = await replyingInto({ hold: stalled.step });
    await stalled.reached;
    await waitFor("the other attempt", () => {
      world.clock.advance(SECOND_MS);
      return thread.replies()[0];
    });
    stalled.open();
    await waitFor("the deletion", () => world.slack.faults.count(/chat\.delete/) && thread.replies().length < 2);
    await quiet(thread);
    expect(thread.replies()).toEqual(["Done."]);
  });

  test("waits out a rate limit, with later replies kept behind it", async () => {
    const answer = { status: 429, headers: { "retry-after": "240" } };
    const thread = await replyingInto({ answer }, "First.", "Second.");
    await waitFor(
      "the limit",
      async () => (await sql`select id from outbox where state = 'pending' and reason is not null`)[0],
    );
    await world.slack.say({ thread: thread.mention, text: "more" });
    await untilTurnsEnd(world, thread, 2);
    expect(thread.replies()).toEqual([]);
    world.clock.advance(4 * MINUTE_MS);
    await quiet(thread);
    expect(thread.replies()).toEqual(["First.", "Second."]);
  });

  test("notes a refusal in the thread, and goes on", async () => {
    const answer = { status: 200, body: { ok: false, error: "is_archived" } };
    const thread = await replyingInto({ answer }, "First.", "Second.");
    expect((await waitFor("the warning", async () => (await world.events(thread, "warning"))[0])).text).toContain(
      "is_archived",
    );
    await world.slack.say({ thread: thread.mention, text: "more" });
    await quiet(thread);
    expect(thread.replies()).toEqual(["Second."]);
  });

  test("notes in the thread a reply that it has given up on", async () => {
    const thread = await replyingInto({ answer: { status: 502 }, times: Number.POSITIVE_INFINITY });
    await untilTurnsEnd(world, thread, 1);
    const warning = await waitFor("the warning", async () => {
      await sql`update outbox set attempts = 299 where state = 'pending' and reason is not null and attempts < 299`;
      world.clock.advance(SECOND_MS);
      return (await world.events(thread, "warning"))[0];
    });
    expect(warning.text).toContain("A message to slack could not be delivered");
  });

  test("pings the owner of a thread that the guard has paused", async () => {
    const thread = await written();
    await world.slack.announce(thread.mention);
    const { id } = await quiet(thread);
    for (const turns of [2, 3]) {
      await tellNews(world, { id }, "tick");
      await untilTurnsEnd(world, thread, turns);
    }
    await quiet(thread);
    expect(thread.replies().at(-1)).toMatch(/<@U0MEMBER> .*is paused/);
  });
});

test("a reply whose mention never comes is let go after a day", async () => {
  const reply = await world.slack.say({ thread: (await written()).mention, text: "hello?" });
  await handled(reply);
  world.clock.advance(DAY_MS + MINUTE_MS);
  expect(await waitFor("the expiry", async () => (await handled(reply)).state === "done")).toBe(true);
});

test.each(["", "Start over."])(
  "a `!new` from the second in which its conversation began starts one thread: %j",
  async (text) => {
    const { key: projectKey } = await world.project({ repositories: [] });
    const [user] = await world.hub.db.select().from(users).where(eq(users.id, FIRST_ADMIN_ID));
    const first = {
      type: "message",
      key: "first",
      target: { conversation: { platform: "github", id: projectKey } },
      source: "github",
      author: { user },
      sentAtMicros: 1e15,
      mode: "steer",
      text: "Begin.",
      start: { projectKey },
    };
    const afresh = { ...first, key: "second", text, startsAfresh: true };
    const codes = [];
    for (const event of [first, afresh, afresh]) codes.push((await wake(world.hub, event)).thread.code);
    expect(codes).toEqual([1, 2, 2].map((number) => `${projectKey}-${number}`));
  },
);
