import { hash, randomBytes } from "node:crypto";
import { CronExpressionParser } from "cron-parser";
import { describeError, Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { pickRepository } from "../projects/repositories.ts";
import type { Project } from "../projects/tables.ts";
import type { Thread } from "../threads/tables.ts";
import { requireChannelFor } from "./channel-access.ts";
import { requireReceivedEvent } from "./github-events.ts";
import type { WatchKind } from "./tables.ts";

const WEBHOOK_PREFIX = "/webhooks/watch/";

export const webhookTarget = (token: string): string => hash("sha256", token);

export function nextRun(cron: string, timeZone: string, after: Date): Date {
  try {
    // The parser would fill missing fields in, and so make "every minute" of an empty line.
    if (!/^(@(hourly|daily|weekly|monthly|yearly)|(\S+\s+){4}\S+)$/.test(cron.trim()))
      throw new Error("it takes five fields, from the minute on");
    return CronExpressionParser.parse(cron, { tz: timeZone, currentDate: after }).next().toDate();
  } catch (error) {
    throw new Refusal("BAD_REQUEST", `"${cron}" is not a cron schedule: ${describeError(error)}`);
  }
}

export interface Trigger {
  kind: WatchKind;
  target: string;
  /** A webhook's address, which is not stored and cannot be shown again. */
  url?: string;
}

/** Checks that this user may watch something, from `thread` if it is no automation, and puts it in the form that is stored. */
export async function resolveTrigger(
  hub: Hub,
  project: Project,
  userId: string,
  { kind, target: given = "", events = [] }: { kind: WatchKind; target?: string; events?: string[] },
  thread?: Thread,
): Promise<Trigger> {
  switch (kind) {
    case "webhook": {
      const token = randomBytes(24).toString("base64url");
      return { kind, target: webhookTarget(token), url: `${hub.appUrl()}${WEBHOOK_PREFIX}${token}` };
    }
    case "slack": {
      const channel = /\b[CGD][A-Z0-9_]{2,}\b/.exec(given)?.[0];
      if (!channel) throw new Refusal("BAD_REQUEST", "Give the Slack channel's id, such as C0123ABCD.");
      await requireChannelFor(hub, userId, channel, thread);
      return { kind, target: channel };
    }
    case "github": {
      const [, name, number = ""] = /^(.*?)(#\d+)?$/s.exec(given.trim()) ?? [];
      for (const event of events) requireReceivedEvent(event, number !== "");
      return { kind, target: `${pickRepository(project, name || undefined).name}${number}`.toLowerCase() };
    }
    case "schedule":
      nextRun(given, "UTC", hub.clock.now());
      return { kind, target: given.trim() };
  }
}
