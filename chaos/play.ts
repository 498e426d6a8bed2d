import { setTimeout as delay } from "node:timers/promises";
import { call } from "../apps/cli/hub-client.ts";
import { setStage } from "../apps/demo/stage.ts";
import { SECOND_MS } from "../core/clock.ts";
import { PROJECT } from "./conversations.ts";
import { gatherCrowd } from "./crowd.ts";
import { createDice } from "./dice.ts";
import { wreakHavoc } from "./faults.ts";
import { startFleet } from "./fleet.ts";
import { startNetwork } from "./network.ts";
import { watchProgress } from "./progress.ts";

const MESSAGE_EVERY_MS = 50;
/** A short run slows down when it has its deliveries, so that its last faults meet traffic too. */
const LATE_MESSAGE_EVERY_MS = 500;
/** People wait for a hub that is this far behind, so that the messages are read among the faults and not after them. */
const MAX_UNREAD = 400;
/** On a busy machine, faults that came by the clock alone would leave the hub no time to do anything between them. */
const MIN_DELIVERIES_PER_FAULT = 80;

export interface Plan {
  seed: number;
  deliveries: number;
  platforms: string[];
  /** Where the hub's processes log. */
  log: string;
}

const seconds = (from: number, to: number): number => Math.round((to - from) / SECOND_MS);

export async function play({ seed, deliveries, platforms, log }: Plan, interrupted: AbortSignal) {
  await using resources = new AsyncDisposableStack();
  const stage = resources.adopt(
    await setStage({ hasRateLimits: false, model: { keepsRequests: false } }),
    ({ strike }) => strike(),
  );
  stage.linear.allowance.reset(10 ** 9);
  const fleet = resources.use(await startFleet(stage, log));
  const { tally } = resources.use(await startNetwork(stage, fleet.webs, createDice(seed, "network")));

  const repository = await stage.github.createRepository(PROJECT.repository, { "README.md": "# Chaos\n" });
  await call({ url: fleet.webs[0]?.url ?? "", token: stage.token }, "projects.create", {
    key: PROJECT.key,
    repositories: [{ name: PROJECT.repository }],
    slackChannels: [PROJECT.channel],
    linearTeams: [stage.linear.workspace.team(PROJECT.team).key],
  });
  const crowd = gatherCrowd(stage, repository, platforms, createDice(seed, "people"));

  let awake: number | undefined;
  const progress = resources.use(
    watchProgress(() => ({
      deliveries: tally.deliveries,
      unacknowledged: tally.unacknowledged,
      ...crowd.count(),
      ...(awake !== undefined && { "machines awake": awake }),
    })),
  );
  const isAbandoned = () => interrupted.aborted || progress.hasStalled();

  const began = performance.now();
  let faults: Record<string, number> | undefined;
  const hasEnough = () => tally.deliveries >= deliveries;
  let nextFaultAt = 0;
  async function untilNext(): Promise<void> {
    while (tally.deliveries < nextFaultAt && !isAbandoned()) await delay(MESSAGE_EVERY_MS);
    nextFaultAt = tally.deliveries + (hasEnough() ? 1 : MIN_DELIVERIES_PER_FAULT);
  }
  const targets = { stage, fleet, dice: createDice(seed, "faults") };
  void wreakHavoc(targets, { untilNext, hasEnough, isAbandoned }).then((done) => {
    faults = done;
  });
  while (!faults) {
    const pause = delay(hasEnough() ? LATE_MESSAGE_EVERY_MS : MESSAGE_EVERY_MS);
    await Promise.all([pause, crowd.unread() < MAX_UNREAD && crowd.speak()]);
  }
  for (const simulator of [stage.slack, stage.github, stage.linear, stage.model]) simulator.faults.clear();

  console.error("The faults are over. Waiting for the hub to catch up.");
  const calmSince = performance.now();
  async function isSettled(): Promise<boolean> {
    if (tally.unacknowledged > 0 || !crowd.isAnswered()) return false;
    awake = (await fleet.findMachines()).running.length;
    return awake === 0;
  }
  while (!isAbandoned() && !(await isSettled())) await delay(SECOND_MS);
  interrupted.throwIfAborted();

  const machines = await fleet.findMachines();
  const strayDisks = machines.all.slice(crowd.talks.size).map(() => "a disk with no thread");
  return {
    figures: {
      seed,
      ...tally,
      conversations: crowd.talks.size,
      ...crowd.count(),
      faults,
      secondsUnderFaults: seconds(began, calmSince),
      secondsToSettle: seconds(calmSince, performance.now()),
    },
    breaches: {
      ...crowd.breaches(),
      "machines left behind": [...machines.running, ...strayDisks],
      "invalid transcripts": stage.model.refusals,
      "answers other than 200 and 503": Object.keys(tally.answers).filter((answer) => !/200|503|none/.test(answer)),
      standstills: progress.hasStalled() ? [`${tally.unacknowledged} deliveries were unacknowledged`] : [],
    },
  };
}
