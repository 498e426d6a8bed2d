// What a hub is made of. A new platform, tool or kind of background work is one line here.
import type { Tool } from "../../core/agent/tool.ts";
import { machineTools } from "../../core/agent/tools/machine-tools.ts";
import { turnJob } from "../../core/agent/turn-job.ts";
import type { Config } from "../../core/config.ts";
import { sleepJob } from "../../core/machines/sleep-job.ts";
import { outboxJob } from "../../core/outbox/outbox-job.ts";
import type { Platform } from "../../core/platform.ts";
import type { Job } from "../../core/store/jobs.ts";
import { deliveriesJob } from "../../core/wakes/deliveries-job.ts";
import { github } from "../github/platform.ts";
import { slack } from "../slack/platform.ts";

export const platforms: Platform[] = [slack, github];

export const tools: Tool[] = [...machineTools];

export function jobs(config: Config): Job[] {
  return [turnJob(config), deliveriesJob, outboxJob, sleepJob];
}
