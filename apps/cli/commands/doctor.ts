import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { styleText } from "node:util";
import { cacheDirectory, dataDirectory } from "../../../bin/places.js";
import { createModels } from "../../../core/agent/models.ts";
import { type Config, readConfig } from "../../../core/config.ts";
import { describeError } from "../../../core/errors.ts";
import { createLog } from "../../../core/log.ts";
import { baseImagePath } from "../../../core/machines/local/base-image.ts";
import { findHostFault } from "../../../core/machines/local/host-faults.ts";
import { isRootless } from "../../../core/machines/local/identity.ts";
import { createLocalDriver } from "../../../core/machines/local/local-driver.ts";
import { scriptOutput } from "../../../core/machines/shell.ts";
import { environmentSecrets } from "../../../core/secrets/environment-secrets.ts";
import { Masker } from "../../../core/secrets/masker.ts";
import { connectDatabase } from "../../../core/store/database.ts";
import { connectRedis } from "../../../core/store/redis.ts";
import { createDataFolder } from "../data-folder.ts";
import { call, findHub } from "../hub-client.ts";
import { platforms } from "../parts.ts";
import { locate, requirementsFor } from "../setup/requirements.ts";
import { installCommand } from "../setup/set-up.ts";

const MODEL_TIMEOUT_MS = 60_000;
const { env } = process;

/** Says what it found, or throws how to fix it. Nothing means that it is switched off. */
type Check = [name: string, run: () => Promise<string | undefined>];

const failWith = (advice: string) => (cause: unknown) => Promise.reject(new Error(advice, { cause }));

async function checkPrograms(): Promise<string> {
  const needed = requirementsFor(env, true);
  const missing = needed.filter((requirement) => !locate(requirement));
  if (missing.length > 0) throw new Error(`Some are missing. Run "rouse setup", or: ${installCommand(missing)}`);
  return needed.map(({ program }) => program).join(", ");
}

async function checkDatabase({ DATABASE_URL }: Config): Promise<string> {
  if (!DATABASE_URL) return `private, under ${dataDirectory(env)}`;
  const { $client: sql } = connectDatabase(DATABASE_URL, 1);
  const [row] = await sql`show server_version`.catch(failWith("Check DATABASE_URL")).finally(() => sql.end());
  return `version ${row?.server_version}`;
}

async function checkRedis({ REDIS_URL }: Config): Promise<string> {
  if (!REDIS_URL) return `private, under ${dataDirectory(env)}`;
  const redis = connectRedis(REDIS_URL, createLog("silent", new Masker()));
  await once(redis, "ready")
    .catch(failWith("Check REDIS_URL"))
    .finally(() => redis.disconnect());
  return "reachable";
}

async function checkMachines(config: Config): Promise<string> {
  const fault = await findHostFault();
  if (fault) throw new Error(fault);
  if (!existsSync(baseImagePath(cacheDirectory(env))))
    throw new Error('The base image is not built. Run "rouse setup".');
  createDataFolder(dataDirectory(env));
  const places = { dataDirectory: join(dataDirectory(env), "doctor"), cacheDirectory: cacheDirectory(env) };
  const driver = createLocalDriver({ ...places, allowedRanges: config.ROUSE_ALLOWED_RANGES });
  const id = randomUUID();
  try {
    await driver.start({ id, cpus: 1, memoryBytes: 2 ** 28 });
    await scriptOutput(() => driver.openShell(id), "sudo -n true");
  } finally {
    await driver.remove(id);
  }
  return `one started and ran sudo${isRootless ? "; CPU and memory limits need the hub to run as root" : ""}`;
}

async function checkModel(config: Config): Promise<string> {
  const model = await createModels(config, env).find();
  const prompt = { messages: [{ role: "user" as const, content: "Reply with OK.", timestamp: 0 }] };
  const answer = await model.call(prompt, { threadId: randomUUID(), signal: AbortSignal.timeout(MODEL_TIMEOUT_MS) });
  if (answer.errorMessage) throw new Error(`Check ${model.credentialsHint} and ROUSE_MODEL: ${answer.errorMessage}`);
  return `${model.name} answered`;
}

async function checkHub(): Promise<string | undefined> {
  try {
    const hub = findHub(env);
    return `${hub.url}, as ${(await call(hub, "users.me", {})).name}`;
  } catch (error) {
    // A hub on this host that has not been started is no fault.
    if (env.ROUSE_URL || (error instanceof Error && "code" in error))
      throw new Error("Check ROUSE_URL and ROUSE_TOKEN", { cause: error });
    return undefined;
  }
}

export async function doctor(): Promise<void> {
  const config = readConfig(env);
  const masker = new Masker().including(environmentSecrets(env));
  const checks: Check[] = [
    ["Node", async () => process.version],
    ["Programs", checkPrograms],
    ["PostgreSQL", () => checkDatabase(config)],
    ["Redis", () => checkRedis(config)],
    ["Machines", () => checkMachines(config)],
    ["Model", () => checkModel(config)],
    ...platforms.map((platform): Check => [platform.name, () => platform.check(env)]),
    ["Running hub", checkHub],
  ];
  const lines = checks.map(async ([name, run]) => {
    try {
      const found = await run();
      return found ? `${styleText("green", "ok  ")} ${name}: ${found}` : `${styleText("dim", "off ")} ${name}`;
    } catch (error) {
      process.exitCode = 1;
      return `${styleText("red", "FAIL")} ${name}: ${describeError(error)}`;
    }
  });
  for (const line of lines) console.log(masker.mask(await line));
}
