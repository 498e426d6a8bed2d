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

const DELIVERIES_PER_CONVERSATION = 80;
const MESSAGE_EVERY_MS = 50;
/** A short run slows down when it has its deliveries, so that its last faults meet traffic too. */
const LATE_MESSAGE_EVERY_MS = 500;
const MAX_UNACKNOWLEDGED = 300;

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
  const conversations = Math.max(3 * platforms.length, Math.ceil(deliveries / DELIVERIES_PER_CONVERSATION));
  const crowd = gatherCrowd(stage, repository, { platforms, conversations, dice: createDice(seed, "people") });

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
  const targets = { stage, fleet, dice: createDice(seed, "faults") };
  void wreakHavoc(targets, () => tally.deliveries >= deliveries, isAbandoned).then((done) => {
    faults = done;
  });
  while (!faults) {
    const pause = delay(tally.deliveries < deliveries ? MESSAGE_EVERY_MS : LATE_MESSAGE_EVERY_MS);
    await Promise.all([pause, tally.unacknowledged < MAX_UNACKNOWLEDGED && crowd.speak()]);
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
