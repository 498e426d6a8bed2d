import { Redis } from "ioredis";
import type { Logger } from "pino";

const RECONNECT_MS = 250;

/** `address` is a URL or a socket's path. Commands wait for a lost connection to come back, as BullMQ requires. */
export function connectRedis(address: string, log: Logger): Redis {
  const redis = new Redis(address, { maxRetriesPerRequest: null, retryStrategy: () => RECONNECT_MS });
  let isReported = false;
  redis.on("ready", () => {
    isReported = false;
  });
  redis.on("error", (err) => {
    if (!isReported) log.warn({ err }, "Redis is unreachable");
    isReported = true;
  });
  return redis;
}
