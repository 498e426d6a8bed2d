import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { dataDirectory, placesOf } from "../../../bin/places.mjs";
import type { Config } from "../../../core/config.ts";
import { failWith } from "../../../core/errors.ts";
import { currentBaseImage } from "../../../core/hosts/base-image-link.ts";
import { useImage } from "../../../core/hosts/base-images.ts";
import { freeBytes } from "../../../core/hosts/disk-use.ts";
import { createLog } from "../../../core/log.ts";
import type { ChosenDriver } from "../../../core/machines/choose-driver.ts";
import { findHostFault } from "../../../core/machines/local/host-faults.ts";
import { isRootless } from "../../../core/machines/local/identity.ts";
import { scriptOutput } from "../../../core/machines/shell.ts";
import { Masker } from "../../../core/secrets/masker.ts";
import { connectDatabase } from "../../../core/store/database.ts";
import { createFolderStore } from "../../../core/store/object-store.ts";
import { connectRedis } from "../../../core/store/redis.ts";
import { objectsFolder, openObjectStore } from "../services/objects.ts";
import { locate, requirementsFor } from "../setup/requirements.ts";
import { installCommand } from "../setup/set-up.ts";
import type { Check } from "./doctor-check.ts";

const { env } = process;

async function checkPrograms(driver: ChosenDriver): Promise<string> {
  const needed = requirementsFor(env, driver.name);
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

async function checkObjects(config: Config): Promise<string> {
  const objects = await openObjectStore(config, dataDirectory(env));
  const key = `doctor/${randomUUID()}`;
  await objects.put(key, Readable.from([Buffer.from(key)])).catch(failWith("Check ROUSE_OBJECT_STORE and ROUSE_S3_*"));
  const stored = await objects.get(key);
  const isWhole = stored && (await text(stored)) === key;
  await objects.remove(key);
  if (!isWhole) throw new Error("What was written could not be read back.");
  return config.ROUSE_OBJECT_STORE ?? objectsFolder(dataDirectory(env));
}

async function checkDisk({ ROUSE_DISK_RESERVE_MB: reserveMb }: Config): Promise<string> {
  const freeMb = Math.floor((await freeBytes(dataDirectory(env))) / 2 ** 20);
  if (freeMb < reserveMb)
    throw new Error(`${freeMb} MB are free, which is under ROUSE_DISK_RESERVE_MB (${reserveMb}).`);
  return `${freeMb} MB free under ${dataDirectory(env)}`;
}

async function checkMachines(chosen: ChosenDriver): Promise<string> {
  const places = placesOf(env);
  const isLocal = chosen.name === "local";
  if (!isLocal || (await findHostFault())) await chosen.prepare(places.cacheDirectory);
  else if (!existsSync(currentBaseImage(places))) throw new Error('The base image is not built. Run "rouse setup".');

  // A folder of its own, where a running hub does not take the machine for a stray.
  const folder = join(places.dataDirectory, "doctor");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (isLocal) await useImage(folder, currentBaseImage(places));
  const driver = chosen.open({ ...places, dataDirectory: folder, objects: createFolderStore(objectsFolder(folder)) });
  const id = randomUUID();
  try {
    await driver.start({ id, cpus: 1, memoryBytes: 2 ** 28 });
    await scriptOutput(() => driver.openShell(id), "sudo -n true");
  } finally {
    await driver.remove(id);
    driver.close();
  }
  const remark = isLocal && isRootless ? "; CPU and memory limits need the hub to run as root" : "";
  return `${chosen.name}: one started and ran sudo${remark}`;
}

export function hostChecks(config: Config, driver: ChosenDriver): Check[] {
  return [
    ["Node", async () => process.version],
    ["Programs", () => checkPrograms(driver)],
    ["PostgreSQL", () => checkDatabase(config)],
    ["Redis", () => checkRedis(config)],
    ["Object store", () => checkObjects(config)],
    ["Disk", () => checkDisk(config)],
    ["Machines", () => checkMachines(driver)],
  ];
}
