import type { ServerResponse } from "node:http";
import { ORPCError } from "@orpc/server";
import { MINUTE_MS, SECOND_MS } from "../../core/clock.ts";
import type { Hub } from "../../core/hub.ts";

const minutes = new WeakMap<Hub, { endsAt: number; calls: Map<string, number> }>();

/** Counts one call by a user, and refuses it if that is over the limit. Each process counts for itself. */
export function limitRate(hub: Hub, userId: string, response: ServerResponse): void {
  const now = hub.clock.now().getTime();
  const last = minutes.get(hub);
  const minute = last && now < last.endsAt ? last : { endsAt: now + MINUTE_MS, calls: new Map<string, number>() };
  minutes.set(hub, minute);
  const calls = (minute.calls.get(userId) ?? 0) + 1;
  minute.calls.set(userId, calls);
  const limit = hub.config.ROUSE_API_CALLS_PER_MINUTE;
  if (calls <= limit) return;
  const seconds = Math.ceil((minute.endsAt - now) / SECOND_MS);
  response.setHeader("retry-after", seconds);
  throw new ORPCError("TOO_MANY_REQUESTS", {
    message: `A user may make ${limit} calls a minute (ROUSE_API_CALLS_PER_MINUTE). Try again in ${seconds} s.`,
  });
}
