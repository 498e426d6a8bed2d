// What a hub is made of. A new platform, tool or kind of background work is one line here.

import type { Tool } from "../../core/agent/tool.ts";
import { machineTools } from "../../core/agent/tools/machine-tools.ts";
import { turnJob } from "../../core/agent/turn-job.ts";
import type { Config } from "../../core/config.ts";
import { environmentJobs } from "../../core/environments/jobs.ts";
import { helperTools } from "../../core/helpers/helper-tools.ts";
import { otherThreadTools } from "../../core/helpers/other-thread-tools.ts";
import { threadFrontEnd } from "../../core/helpers/thread-front-end.ts";
import type { Hub } from "../../core/hub.ts";
import { sleepJob } from "../../core/machines/sleep-job.ts";
import { outboxJob } from "../../core/outbox/outbox-job.ts";
import type { Platform } from "../../core/platform.ts";
import type { Job } from "../../core/store/jobs.ts";
import { wordsJob } from "../../core/threads/words.ts";
import { backgroundJob } from "../../core/waiting/background-job.ts";
import { setTimer, timersJob } from "../../core/waiting/timers.ts";
import { deliveriesJob } from "../../core/wakes/deliveries-job.ts";
import type { FrontEnd } from "../../core/wakes/front-end.ts";
import { unwatch, watch } from "../../core/watches/watch-tools.ts";
import { watchesJob } from "../../core/watches/watches-job.ts";
import { environmentTools } from "../api/environment-tools.ts";
import { instructionTools } from "../api/instruction-tools.ts";
import { github } from "../github/platform.ts";
import { linear } from "../linear/platform.ts";
import { slack } from "../slack/platform.ts";

export const platforms: Platform[] = [slack, github, linear];

export const tools: Tool[] = [
  ...machineTools,
  setTimer,
  watch,
  unwatch,
  ...helperTools,
  ...otherThreadTools,
  ...environmentTools,
  ...instructionTools,
];

export function jobs(config: Config): Job[] {
  return [
    turnJob(config),
    deliveriesJob,
    outboxJob,
    sleepJob,
    timersJob,
    backgroundJob,
    watchesJob,
    wordsJob,
    ...environmentJobs,
  ];
}

export const frontEnds = (hub: Hub): FrontEnd[] => [threadFrontEnd(hub)];
