import { once } from "node:events";
import type { Redis } from "ioredis";
import { cacheDirectory, dataDirectory } from "../../bin/places.mjs";
import { ensureFirstAdmin, generateToken } from "../../core/access/tokens.ts";
import { createModels } from "../../core/agent/models.ts";
import type { Clock } from "../../core/clock.ts";
import type { Config, Environment } from "../../core/config.ts";
import { failWith } from "../../core/errors.ts";
import { createMirrors } from "../../core/git/mirrors.ts";
import type { Hub } from "../../core/hub.ts";
import { createLog } from "../../core/log.ts";
import { chooseDriver } from "../../core/machines/choose-driver.ts";
import type { DriverName } from "../../core/machines/containers/settings.ts";
import { createCipher, generateKey } from "../../core/secrets/cipher.ts";
import { environmentSecrets } from "../../core/secrets/environment-secrets.ts";
import { Masker } from "../../core/secrets/masker.ts";
import { connectDatabase, migrateDatabase } from "../../core/store/database.ts";
import { createDoorbell } from "../../core/store/doorbell.ts";
import { connectRedis } from "../../core/store/redis.ts";
import { createSignals } from "../../core/store/signals.ts";
import { keepSecret, readKept } from "./data-folder.ts";
import { openObjectStore } from "./services/objects.ts";
import { storeAddresses } from "./services/stores.ts";

/** Connects to stores that are running, and makes the hub that the core works with. `resources` closes it. */
export async function assembleHub(
  config: Config,
  env: Environment,
  clock: Clock,
  resources: AsyncDisposableStack,
): Promise<{ hub: Hub; redis: Redis; driverName: DriverName }> {
  const data = dataDirectory(env);
  const token = config.ROUSE_TOKEN ?? keepSecret(data, "token", generateToken);
  const secretKey = config.ROUSE_SECRET_KEY ?? keepSecret(data, "secret-key", generateKey);
  const masker = new Masker().including([...environmentSecrets({ ...env, ROUSE_TOKEN: token }), secretKey]);
  const log = createLog(config.ROUSE_LOG_LEVEL, masker);

  const addresses = storeAddresses(config, data);
  const openRedis = () => resources.adopt(connectRedis(addresses.redis, log), (redis) => redis.disconnect());
  const [redis, subscriber] = [openRedis(), openRedis()];
  const openDatabase = (poolSize?: number) =>
    resources.adopt(connectDatabase(addresses.database, poolSize), (db) => db.$client.end({ timeout: 2 }));
  await Promise.all([
    once(redis, "ready").catch(failWith("Redis cannot be reached; check REDIS_URL")),
    migrateDatabase(addresses.database).catch(failWith("The database cannot be opened; check DATABASE_URL")),
  ]);

  const objects = await openObjectStore(config, data);
  const driver = await chooseDriver(config, env);
  const hub: Hub = {
    config,
    clock,
    log,
    masker,
    cipher: createCipher(secretKey),
    db: openDatabase(),
    intakeDb: openDatabase(1),
    numberingDb: openDatabase(1),
    doorbell: resources.adopt(createDoorbell(redis, log), (doorbell) => doorbell.close()),
    signals: createSignals(redis, subscriber),
    models: createModels(config, env),
    machines: resources.adopt(
      driver.open({ dataDirectory: data, cacheDirectory: cacheDirectory(env), objects }),
      (machines) => machines.close(),
    ),
    mirrors: createMirrors(data),
    objects,
    routes: new Map(),
    codeHost: undefined,
    frontEnds: new Map(),
    tools: [],
    env,
    url: "",
    // A worker's own port serves no app, so it goes by what the process that does has left in the data folder.
    appUrl: (browserUrl) => hub.config.ROUSE_URL ?? browserUrl ?? readKept(dataDirectory(env), "public-url") ?? hub.url,
    reconnect: async () => {},
  };
  await ensureFirstAdmin(hub, token);
  return { hub, redis, driverName: driver.name };
}
