import { mkdirSync, openSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { createDataFolder } from "../apps/cli/data-folder.ts";
import { call } from "../apps/cli/hub-client.ts";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { openStores } from "../apps/cli/services/stores.ts";
import { setStage } from "../apps/demo/stage.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { cacheDirectory, dataDirectory, isRoot } from "../bin/places.js";
import { MINUTE_MS, SECOND_MS } from "../core/clock.ts";
import { readConfig } from "../core/config.ts";
import { createLocalDriver } from "../core/machines/local/local-driver.ts";
import { runProgram } from "../core/run-program.ts";
import { PROJECT } from "./conversations.ts";
import { gatherCrowd } from "./crowd.ts";
import { createDice } from "./dice.ts";
import { FAULTS, LEASE_SECONDS, type Targets } from "./faults.ts";
import { startNetwork } from "./network.ts";
import { supervise } from "./processes.ts";

const DELIVERIES_PER_CONVERSATION = 80;
const PAUSE_BETWEEN_MESSAGES_MS = 100;
const MAX_UNACKNOWLEDGED = 300;
const SETTLING_MS = 3 * MINUTE_MS;

export interface Plan {
  seed: number;
  deliveries: number;
  platforms: string[];
  /** Where the hub's processes log. */
  log: string;
}

/** Goes through every fault in a shuffled order, again and again, and finishes the first round in any case. */
async function wreakHavoc(targets: Targets, isOver: () => boolean): Promise<Record<string, number>> {
  const done: Record<string, number> = {};
  for (let round = 0; round === 0 || !isOver(); round++) {
    const left = Object.entries(FAULTS).filter(([name]) => isRoot || name !== "disk full");
    while (left.length > 0 && (round === 0 || !isOver())) {
      for (const [name, strike] of left.splice(targets.dice.below(left.length), 1)) {
        await delay(SECOND_MS + targets.dice.below(2 * SECOND_MS));
        try {
          await strike(targets);
          done[name] = (done[name] ?? 0) + 1;
        } catch {
          // A server that the last fault brought down cannot be killed.
        }
      }
    }
  }
  return done;
}

export async function play({ seed, deliveries, platforms, log }: Plan) {
  await using resources = new AsyncDisposableStack();
  const stage = resources.adopt(
    await setStage({ hasRateLimits: false, model: { keepsRequests: false } }),
    ({ strike }) => strike(),
  );
  stage.linear.allowance.reset(10 ** 9);
  const settings = {
    ROUSE_LEASE_SECONDS: String(LEASE_SECONDS),
    ROUSE_MACHINE_IDLE_SECONDS: "5",
    ROUSE_LOG_LEVEL: "info",
  };
  const env = { ...stage.env, ...settings };
  const data = dataDirectory(env);
  createDataFolder(data);
  if (isRoot) {
    mkdirSync(postgresFolder(data));
    await runProgram(["mount", "--types=tmpfs", "--options=size=768m,mode=700", "chaos", postgresFolder(data)]);
    resources.defer(async () => void (await runProgram(["umount", "--lazy", postgresFolder(data)])));
  }
  resources.use(await openStores(readConfig(env), data));
  const logFile = openSync(log, "w");
  const processes = (["web", "web", "worker", "worker"] as const).map((role) => supervise(role, env, logFile));
  resources.defer(async () => void (await Promise.all(processes.map(({ stop }) => stop()))));
  await waitFor("the hub to start", () => processes.every(({ url }) => url), 2 * MINUTE_MS);
  const webs = processes.filter(({ role }) => role === "web");
  const { tally } = resources.use(await startNetwork(stage, webs, createDice(seed, "network")));

  const repository = await stage.github.createRepository(PROJECT.repository, { "README.md": "# Chaos\n" });
  await call({ url: webs[0]?.url ?? "", token: stage.token }, "projects.create", {
    key: PROJECT.key,
    repositories: [{ name: PROJECT.repository }],
    slackChannels: [PROJECT.channel],
    linearTeams: [stage.linear.workspace.team(PROJECT.team).key],
  });
  const conversations = Math.max(3 * platforms.length, Math.ceil(deliveries / DELIVERIES_PER_CONVERSATION));
  const crowd = gatherCrowd(stage, repository, { platforms, conversations, dice: createDice(seed, "people") });

  const began = performance.now();
  let faults: Record<string, number> | undefined;
  const targets = { stage, data, processes, dice: createDice(seed, "faults") };
  void wreakHavoc(targets, () => tally.deliveries >= deliveries).then((done) => {
    faults = done;
  });
  while (!faults) {
    if (tally.unacknowledged < MAX_UNACKNOWLEDGED) await crowd.speak();
    // A short run slows down, so that its last faults meet traffic too.
    await delay(PAUSE_BETWEEN_MESSAGES_MS * (tally.deliveries < deliveries ? 1 : 5));
  }
  for (const simulator of [stage.slack, stage.github, stage.linear, stage.model]) simulator.faults.clear();

  const calmSince = performance.now();
  const driver = createLocalDriver({ dataDirectory: data, cacheDirectory: cacheDirectory(env), allowedRanges: [] });
  async function findAll(): Promise<Record<string, string[]>> {
    const machines = await driver.list();
    const shells = await Promise.allSettled(machines.map(async (id) => (await driver.openShell(id)).destroy()));
    const running = machines.filter((_, index) => shells[index]?.status === "fulfilled");
    return {
      ...crowd.breaches(),
      "machines left behind": [...running, ...machines.slice(crowd.talks.size).map(() => "a disk with no thread")],
      "invalid transcripts": stage.model.refusals,
      "answers other than 200 and 503": Object.keys(tally.answers).filter((answer) => !/200|503|none/.test(answer)),
    };
  }
  const isSettled = async () => {
    const found = await findAll();
    const awaited = ["messages lost", "replies lost", "machines left behind"].flatMap((name) => found[name]);
    return tally.unacknowledged === 0 && awaited.length === 0;
  };
  while (!(await isSettled()) && performance.now() - calmSince < SETTLING_MS) await delay(SECOND_MS);

  const seconds = (from: number, to: number) => Math.round((to - from) / SECOND_MS);
  const figures = {
    seed,
    ...tally,
    conversations: crowd.talks.size,
    messages: crowd.talks.values().reduce((sum, { said }) => sum + said.length, 0),
    replies: crowd.replies(),
    faults,
    secondsUnderFaults: seconds(began, calmSince),
    secondsToSettle: seconds(calmSince, performance.now()),
  };
  return { figures, breaches: await findAll() };
}
