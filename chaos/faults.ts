import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Redis } from "ioredis";
import { livePid } from "../apps/cli/services/daemon.ts";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { redisSocket } from "../apps/cli/services/private-redis.ts";
import type { Stage } from "../apps/demo/stage.ts";
import { isRoot } from "../bin/places.mjs";
import { SECOND_MS } from "../core/clock.ts";
import { runProgram } from "../core/run-program.ts";
import type { Dice } from "./dice.ts";
import { type Fleet, LEASE_SECONDS } from "./fleet.ts";
import type { Supervised } from "./processes.ts";

const PAST_A_LEASE_MS = 2 * LEASE_SECONDS * SECOND_MS;

interface Targets {
  stage: Stage;
  fleet: Fleet;
  dice: Dice;
}

const one = ({ fleet, dice }: Targets, role: Supervised["role"]) =>
  dice.pick(fleet.processes.filter((process) => process.role === role));

async function freeze(process: Supervised): Promise<void> {
  process.signal("SIGSTOP");
  await delay(PAST_A_LEASE_MS);
  process.signal("SIGCONT");
}

/** The pid of a server that is already down may be another program's by now. */
function killServer(pidFile: string, program: string): void {
  const pid = livePid(pidFile, program);
  if (!pid) throw new Error(`${program} is not running`);
  process.kill(pid, "SIGKILL");
}

/** The calls that post a reply. Half of the failures come after the post has taken effect. */
function upsetPlatforms({ stage, dice }: Targets, hold?: () => Promise<unknown>): void {
  for (const { faults } of [stage.slack, stage.github, stage.linear]) {
    const call = /postMessage|^POST .*\/comments$|graphql/;
    faults.inject({ call, times: 6, isApplied: dice.chance(0.5), hold, answer: { status: 502 } });
  }
}

function upsetModel({ stage }: Targets, hold?: () => Promise<unknown>): void {
  const body = { type: "error", error: { type: "overloaded_error", message: "Overloaded" } };
  stage.model.faults.inject({ call: /messages/, times: 10, hold, answer: { status: 529, body } });
}

/** Each resolves when the fault has been lifted. The hub's recovery overlaps with the next one. */
const FAULTS: Record<string, (targets: Targets) => unknown> = {
  "worker killed": (targets) => one(targets, "worker").signal("SIGKILL"),
  "worker stopped": (targets) => one(targets, "worker").signal("SIGTERM"),
  "worker frozen": (targets) => freeze(one(targets, "worker")),
  "web process killed": (targets) => one(targets, "web").signal("SIGKILL"),
  "web process frozen": (targets) => freeze(one(targets, "web")),
  async "Redis wiped"({ fleet: { data } }) {
    const redis = new Redis(redisSocket(data)).on("error", () => {});
    await redis.flushall().finally(() => redis.disconnect());
  },
  "Redis killed": ({ fleet: { data } }) => killServer(join(data, "redis/pid"), "redis-server"),
  "PostgreSQL killed": ({ fleet: { data } }) =>
    killServer(join(postgresFolder(data), "data/postmaster.pid"), "postgres"),
  async "disk full"({ fleet: { data } }) {
    // This folder is a small filesystem in the run's own mount namespace.
    const filler = join(postgresFolder(data), "filler");
    await runProgram(["dd", "if=/dev/zero", `of=${filler}`, "bs=1M", "count=1024"]).catch(() => {});
    await delay(PAST_A_LEASE_MS);
    rmSync(filler);
  },
  "platforms fail": (targets) => upsetPlatforms(targets),
  "platforms hang": (targets) => upsetPlatforms(targets, () => delay(PAST_A_LEASE_MS)),
  "model fails": (targets) => upsetModel(targets),
  "model hangs": (targets) => upsetModel(targets, () => delay(PAST_A_LEASE_MS)),
};

export interface Pace {
  /** Resolves when the next fault is due. */
  untilNext(): Promise<void>;
  hasEnough(): boolean;
  isAbandoned(): boolean;
}

/** Goes through every fault in a shuffled order, again and again. The first round is finished even with enough traffic. */
export async function wreakHavoc(targets: Targets, pace: Pace): Promise<Record<string, number>> {
  const done: Record<string, number> = {};
  const isOver = (round: number) => pace.isAbandoned() || (round > 0 && pace.hasEnough());
  for (let round = 0; !isOver(round); round++) {
    const left = Object.entries(FAULTS).filter(([name]) => isRoot || name !== "disk full");
    while (left.length > 0 && !isOver(round)) {
      for (const [name, strike] of left.splice(targets.dice.below(left.length), 1)) {
        await delay(SECOND_MS + targets.dice.below(2 * SECOND_MS));
        await pace.untilNext();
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
