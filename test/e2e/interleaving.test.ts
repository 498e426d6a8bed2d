import { randomUUID } from "node:crypto";
import { setTimeout as delay } from "node:timers/promises";
import * as fc from "fast-check";
import { Redis } from "ioredis";
import { expect, test } from "vitest";
import { redisSocket } from "../../apps/cli/services/private-redis.ts";
import { runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { SEND_MODES } from "../../core/threads/entry.ts";
import { tell, transcriptFaults } from "../support/spine.ts";
import { useWorld } from "../support/world.ts";

const world = useWorld({ ownProcess: true, env: { ROUSE_LEASE_SECONDS: "2" } });

// INTERLEAVING_SEED and INTERLEAVING_RUNS make it a longer search.
const { INTERLEAVING_SEED = 2, INTERLEAVING_RUNS = 1 } = process.env;
const pauseMs = fc.nat(60);
const message = fc.record({
  lane: fc.nat(3),
  mode: fc.constantFrom(...SEND_MODES),
  /** How many messages back to go for one to send again. */
  repeats: fc.option(fc.nat(3), { freq: 2 }),
  pauseMs,
});
const round = fc.record({ messages: fc.array(message, { minLength: 16, maxLength: 24 }), mishapAfterMs: fc.nat(400) });

const MISHAPS = [crash, wipeRedis, crash, crash];

async function crash() {
  await world.running.kill();
  await world.start();
}

async function wipeRedis() {
  const redis = new Redis(redisSocket(world.env.ROUSE_DATA));
  await redis.flushall().finally(() => redis.disconnect());
}

function script({ latest }) {
  if (latest.includes("count the runs")) return runBash("sort /tmp/runs | uniq -d | wc -l");
  return latest.includes("<message") ? runBash(`echo ${randomUUID()} >>/tmp/runs; sleep 0.03`) : "Done.";
}

/** A thread, with a way to write a message for it that can then be sent any number of times. */
async function openLane(isSlack) {
  const { key, channel } = await world.project({ repositories: [] });
  const lane = { code: `${key}-1`, sent: [] };
  if (!isSlack) {
    await world.dispatch({ key }, script);
    const write = (text, delivery) => () =>
      world.call("threads.continue", { threadId: lane.code, text, delivery, idempotencyKey: text });
    return { ...lane, write };
  }
  const mention = await world.slack.say({ channel, text: `${MENTION} ${world.cue(script)}` });
  function write(text, mode) {
    const written = world.slack.write({ thread: mention, text: mode === "interrupt" ? text : `!${mode} ${text}` });
    return () => world.slack.announce(written);
  }
  return { ...lane, write, mention };
}

/** As a platform does: again and again, until the hub acknowledges it. */
const deliver = (send) =>
  waitFor("an acknowledgement", () =>
    send().then(
      () => true,
      () => false,
    ),
  );

async function sendAll(lane, messages) {
  for (const { mode, repeats, pauseMs } of messages) {
    const text = `m${lane.sent.length}`;
    lane.sent.push({ text, mode, send: lane.write(text, mode) });
    await deliver(lane.sent.at(-1).send);
    if (repeats !== null) await deliver(lane.sent[Math.max(0, lane.sent.length - 1 - repeats)].send);
    await delay(pauseMs);
  }
}

async function check(lane) {
  const read = async () => (await world.events(lane, "message")).slice(1);
  await waitFor("every message to be read", async () => (await read()).length >= lane.sent.length);
  await world.settled(lane);
  const inMode = (messages, wanted) => messages.filter(({ mode }) => mode === wanted).map(({ text }) => text);
  for (const mode of SEND_MODES) expect(inMode(await read(), mode)).toEqual(inMode(lane.sent, mode));

  const events = await world.events(lane);
  expect(transcriptFaults(events)).toEqual([]);
  const queuedLate = events.filter(({ mode, seq }) => mode === "queue" && events[seq - 2].type !== "turn_started");
  expect(queuedLate).toEqual([]);
  const ends = events.filter(({ type }) => type === "turn_ended");
  expect(ends.filter(({ outcome }) => outcome !== "finished")).toEqual([]);
  if (lane.mention) {
    const replies = () => world.slack.replies(lane.mention).filter((text) => text === "Done.");
    await waitFor("the replies", () => replies().length >= ends.length);
    expect(replies()).toHaveLength(ends.length);
  }

  await tell(world, lane, "count the runs");
  await world.settled(lane);
  expect((await world.results(lane)).at(-1).text).toBe("0\n[Exit code 0.]");
}

test(
  "through repeats, crashes and a wiped Redis, each message is read once, in order within its mode",
  async () => {
    const rounds = fc.array(round, { minLength: MISHAPS.length, maxLength: MISHAPS.length });
    const property = fc.asyncProperty(rounds, async (plan) => {
      const lanes = await Promise.all([true, true, false, false].map(openLane));
      for (const [index, { messages, mishapAfterMs }] of plan.entries()) {
        // The mishap must find turns running, and not still waiting for the last crash's leases to run out.
        for (const lane of lanes) await waitFor("the thread", () => world.settled(lane).catch(() => {}));
        const sending = lanes.map((lane, number) =>
          sendAll(
            lane,
            messages.filter((sent) => sent.lane === number),
          ),
        );
        await Promise.all([...sending, delay(mishapAfterMs).then(MISHAPS[index])]);
      }
      for (const lane of lanes) await check(lane);
    });
    await fc.assert(property, {
      seed: Number(INTERLEAVING_SEED),
      numRuns: Number(INTERLEAVING_RUNS),
      endOnFailure: true,
    });
  },
  120_000 * Number(INTERLEAVING_RUNS),
);
