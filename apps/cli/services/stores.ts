import { join } from "node:path";
import { SECOND_MS } from "../../../core/clock.ts";
import type { Config } from "../../../core/config.ts";
import { describeError, Refusal } from "../../../core/errors.ts";
import { alone, holdLock } from "../../../core/hosts/file-lock.ts";
import type { DatabaseAddress } from "../../../core/store/database.ts";
import { databaseAddress } from "./addresses.ts";
import type { Daemon } from "./daemon.ts";
import { startPrivatePostgres } from "./private-postgres.ts";
import { redisSocket, startPrivateRedis } from "./private-redis.ts";

/** A socket's path has room for 107 bytes, and PostgreSQL's takes 23 of them. */
const MAX_DATA_PATH_BYTES = 84;

export interface Stores {
  database: DatabaseAddress;
  redis: string;
}

export function storeAddresses(config: Config, dataDirectory: string): Stores {
  return { database: databaseAddress(config, dataDirectory), redis: config.REDIS_URL ?? redisSocket(dataDirectory) };
}

/**
 * Starts the private PostgreSQL and Redis, where no URL names others, and starts them again if they die. Processes on
 * one data folder share them, and the last to leave stops them.
 */
export async function openStores(config: Config, dataDirectory: string, willMigrate = true): Promise<AsyncDisposable> {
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
  const daemons: Daemon[] = [];
  let stopUsing: (() => Promise<void>) | undefined;

  async function startAll(): Promise<void> {
    const results = await Promise.allSettled(
      starters.map(async (start, index) => {
        daemons[index] = await start(dataDirectory);
      }),
    );
    const failure = results.find((result) => result.status === "rejected");
    if (failure) throw failure.reason;
  }

  await using resources = new AsyncDisposableStack();
  resources.defer(() =>
    alone(changeLock, async () => {
      await stopUsing?.();
      const isLast = await holdLock(usersLock, "--exclusive", "try");
      if (isLast) await Promise.all([...daemons.map((daemon) => daemon.stop()), isLast()]);
    }),
  );
  await alone(changeLock, async () => {
    stopUsing = await holdLock(usersLock, "--shared", "wait");
    await startAll();
    if (willMigrate && !config.DATABASE_URL)
      await (await import("./storage.ts")).backUpBeforeMigration(config, dataDirectory);
  });

  let reviving: Promise<void> | undefined;
  resources.defer(() => reviving);
  const revive = () =>
    alone(changeLock, startAll)
      .catch((error) => console.error(JSON.stringify({ level: 50, time: Date.now(), msg: describeError(error) })))
      .finally(() => {
        reviving = undefined;
      });
  resources.use(
    setInterval(() => {
      if (!daemons.every((daemon) => daemon.isAlive())) reviving ??= revive();
    }, SECOND_MS),
  );
  return resources.move();
}
