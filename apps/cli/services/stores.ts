import { join } from "node:path";
import type { Config } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { alone, holdLock } from "../../../core/hosts/file-lock.ts";
import type { DatabaseAddress } from "../../../core/store/database.ts";
import { postgresFolder, startPrivatePostgres } from "./private-postgres.ts";
import { redisSocket, startPrivateRedis } from "./private-redis.ts";

/** A socket's path has room for 107 bytes, and PostgreSQL's takes 23 of them. */
const MAX_DATA_PATH_BYTES = 84;

export interface Stores {
  database: DatabaseAddress;
  redis: string;
}

export function storeAddresses(config: Config, dataDirectory: string): Stores {
  return {
    database: config.DATABASE_URL ?? { socketDirectory: postgresFolder(dataDirectory) },
    redis: config.REDIS_URL ?? redisSocket(dataDirectory),
  };
}

/**
 * Starts the private PostgreSQL and Redis, where no URL names others. Processes on one data folder share them, and the
 * last to leave stops them.
 */
export async function openStores(config: Config, dataDirectory: string): Promise<AsyncDisposable> {
  const starters = [
    ...(config.DATABASE_URL ? [] : [startPrivatePostgres]),
    ...(config.REDIS_URL ? [] : [startPrivateRedis]),
  ];
  if (starters.length === 0) return new AsyncDisposableStack();
  if (Buffer.byteLength(dataDirectory) > MAX_DATA_PATH_BYTES) {
    throw new Refusal(
      "BAD_REQUEST",
      `ROUSE_DATA may be ${MAX_DATA_PATH_BYTES} bytes long at most, because sockets live under it.`,
    );
  }
  const usersLock = join(dataDirectory, "stores-in-use.lock");
  const changeLock = join(dataDirectory, "stores.lock");

  const stops: (() => Promise<void>)[] = [];
  let stopUsing: (() => Promise<void>) | undefined;
  const leave = () =>
    alone(changeLock, async () => {
      await stopUsing?.();
      const isLast = await holdLock(usersLock, "--exclusive", "try");
      if (isLast) await Promise.all([...stops.map((stop) => stop()), isLast()]);
    });
  const results = await alone(changeLock, async () => {
    stopUsing = await holdLock(usersLock, "--shared", "wait");
    return Promise.allSettled(starters.map(async (start) => stops.push(await start(dataDirectory))));
  });
  const failure = results.find((result) => result.status === "rejected");
  if (!failure) return { [Symbol.asyncDispose]: leave };
  await leave();
  throw failure.reason;
}
