import { expect, onTestFinished, test } from "vitest";
import { callTool } from "../../apps/demo/simulators/model/simulator.ts";
import { eventsFor, MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { useSlack } from "../support/slack.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({
  env: ({ slack }) => ({ SLACK_APP_TOKEN: slack.appToken, SLACK_SIGNING_SECRET: "", ROUSE_LOG_LEVEL: "silent" }),
});
const { ask, askAndHold, project, quiet, sql } = useSlack(world);
const isHealthy = async () => (await (await fetch(`${world.url}/readyz`)).json()).slack;
const connected = () => waitFor("the connection", async () => world.slack.socket.isConnected() && isHealthy());
const heard = (words) => waitFor(`the model to read "${words}"`, () => world.model.requestsWith(words).at(-1));

test("a mention and a button come over the socket, and the webhook is closed", async () => {
  await connected();
  const { mention, request } = await askAndHold();
  const status = await waitFor("the status message", () => world.slack.posted(mention, "status")[0]);
  await world.slack.press(status, "stop");
  await request.closed;
  await world.slack.say({ thread: mention, text: "go on" });
  await quiet();
  expect(world.slack.replies(mention).at(-1)).toBe("Noted.");
  expect((await world.slack.deliver(eventsFor(mention)[0])).status).toBe(401);
});

test("an envelope is acknowledged only once it is stored", async () => {
  const { socket, write } = world.slack;
  const message = write({ channel: (await project()).channel, text: `${MENTION} ${world.cue([])}` });
  let envelope = "";
  await world.hub.db.$client.begin(async (lock) => {
    await lock`lock table deliveries in share mode`;
    envelope = socket.send("events_api", JSON.parse(eventsFor(message)[0]));
    await waitFor("the insert to wait", async () => {
      const [waiting] = await sql`select 1 from pg_stat_activity
        where wait_event_type = 'Lock' and query like '%insert into deliveries%'`;
      return waiting;
    });
    expect(socket.acknowledged.has(envelope)).toBe(false);
  });
  await waitFor("the acknowledgement", () => socket.acknowledged.has(envelope));
  await quiet();
  expect(world.slack.replies(message)).toEqual(["Done."]);
});

test("a connection that goes quiet is replaced, health shows the gap, and the hub catches up", async () => {
  const { slack } = world;
  const { mention, cue } = await ask([]);
  await quiet();
  const reopening = Promise.withResolvers();
  slack.faults.inject({ call: /connections.open/, hold: () => reopening.promise, answer: { status: 503 } });
  slack.socket.goQuiet();
  slack.write({ thread: mention, text: "aside: hush" });
  slack.write({ thread: mention, text: "said in the gap" });
  await waitFor("health to show it", async () => (await isHealthy()) === false);
  reopening.resolve();
  await heard("said in the gap");
  await quiet();
  expect(await isHealthy()).toBe(true);
  expect(world.model.requestsWith(cue)).toHaveLength(2);
  expect(world.model.requestsWith("hush")).toEqual([]);
});

test("catching up covers a watched channel, and a first mention inside an older Slack thread", async () => {
  const { slack } = world;
  const watching = await ask([callTool("watch", { kind: "slack", target: "C0ALERTS", note: "triage" })]);
  await quiet();
  const older = slack.write({ channel: watching.mention.channel, text: "the deploy is stuck" });
  const cue = world.cue([]);
  slack.write({ thread: older, text: `${MENTION} ${cue}` });
  slack.write({ channel: "C0ALERTS", user: "U0OTHERBOT", text: "disk is full" });
  slack.socket.askToReconnect();
  expect((await heard(cue)).text).toContain("the deploy is stuck");
  expect((await heard("disk is full")).text).toContain(watching.cue);
  await quiet();
});

test("catching up reads a followed thread that began before its channel's latest messages", async () => {
  const { slack } = world;
  const { mention, cue } = await ask([]);
  await quiet();
  slack.write({ thread: mention, text: "far up the channel" });
  const answer = { status: 200, body: { ok: true, messages: [] } };
  slack.faults.inject({ call: /conversations.history/, times: Number.POSITIVE_INFINITY, answer });
  onTestFinished(() => slack.faults.clear());
  slack.socket.askToReconnect();
  expect((await heard("far up the channel")).text).toContain(cue);
  await quiet();
});

test("when Slack asks for a new connection, nothing is read twice", async () => {
  const opened = world.slack.faults.count(/connections.open/);
  const reads = world.slack.faults.count(/conversations.history/);
  const requests = world.model.requests.length;
  world.slack.socket.askToReconnect();
  await waitFor("catching up", () => world.slack.faults.count(/conversations.history/) > reads);
  await quiet();
  expect(world.slack.faults.count(/connections.open/)).toBe(opened + 1);
  expect(world.model.requests).toHaveLength(requests);
});

test.each([
  ["Socket Mode", () => ({})],
  ["webhooks", () => ({ ...world.slack.env, SLACK_APP_TOKEN: "" })],
])("after downtime, by %s, missed replies and mentions are read through a rate limit", async (name, settings) => {
  const { slack } = world;
  const { mention } = await ask([]);
  await quiet();
  await world.running.stop();
  slack.write({ thread: mention, text: `an old thread by ${name}` });
  const cue = world.cue([]);
  const missed = slack.write({ channel: mention.channel, text: `${MENTION} ${cue}` });
  slack.write({ thread: missed, text: `a new thread by ${name}` });
  slack.faults.inject({ call: /conversations.history/, answer: { status: 429, headers: { "retry-after": "1" } } });
  world.clock.advance(name === "webhooks" ? 3_600_000 : 0);
  await world.start(settings());
  await heard(`an old thread by ${name}`);
  expect((await heard(`a new thread by ${name}`)).text).toContain(cue);
  await quiet();
});
