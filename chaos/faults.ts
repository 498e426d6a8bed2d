import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { Redis } from "ioredis";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { redisSocket } from "../apps/cli/services/private-redis.ts";
import type { Stage } from "../apps/demo/stage.ts";
import { runProgram } from "../core/run-program.ts";
import type { Dice } from "./dice.ts";
import type { Supervised } from "./processes.ts";

export const LEASE_SECONDS = 3;
const PAST_A_LEASE_MS = 2 * LEASE_SECONDS * 1000;

export interface Targets {
  stage: Stage;
  data: string;
  processes: Supervised[];
  dice: Dice;
}

const one = ({ processes, dice }: Targets, role: Supervised["role"]) =>
  dice.pick(processes.filter((process) => process.role === role));

async function freeze(process: Supervised): Promise<void> {
  process.signal("SIGSTOP");
  await delay(PAST_A_LEASE_MS);
  process.signal("SIGCONT");
}

const killServer = (pidFile: string) =>
  void process.kill(Number.parseInt(readFileSync(pidFile, "utf8"), 10), "SIGKILL");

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
export const FAULTS: Record<string, (targets: Targets) => unknown> = {
  "worker killed": (targets) => one(targets, "worker").signal("SIGKILL"),
  "worker stopped": (targets) => one(targets, "worker").signal("SIGTERM"),
  "worker frozen": (targets) => freeze(one(targets, "worker")),
  "web process killed": (targets) => one(targets, "web").signal("SIGKILL"),
  "web process frozen": (targets) => freeze(one(targets, "web")),
  async "Redis wiped"({ data }) {
    const redis = new Redis(redisSocket(data)).on("error", () => {});
    await redis.flushall().finally(() => redis.disconnect());
  },
  "Redis killed": ({ data }) => killServer(join(data, "redis/pid")),
  "PostgreSQL killed": ({ data }) => killServer(join(postgresFolder(data), "data/postmaster.pid")),
  async "disk full"({ data }) {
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
