import { execFileSync } from "node:child_process";
import { existsSync, globSync } from "node:fs";
import { mkdir, mkdtempDisposable, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { keyCheckOf, type Manifest } from "../../../core/backup/archive.ts";
import { latestSchemaVersion, readSchemaVersion } from "../../../core/backup/database-state.ts";
import { postgresTool } from "../../../core/backup/postgres-tools.ts";
import { type Storage, writeBackup } from "../../../core/backup/write-backup.ts";
import type { Config } from "../../../core/config.ts";
import { Refusal } from "../../../core/errors.ts";
import { holdLock } from "../../../core/hosts/file-lock.ts";
import { connectDatabase } from "../../../core/store/database.ts";
import { readKept } from "../data-folder.ts";
import { postgresDirectories } from "../setup/requirements.ts";
import { databaseAddress } from "./addresses.ts";

const SAFETY_COPIES_KEPT = 3;
const SCRATCH_PREFIX = ".backup-";

const majorOf = (program: string): number =>
  Number(/\d+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" })));

function locateClient(program: string): string {
  const installed = postgresDirectories(program).map((directory) => join(directory, program));
  const [newest] = installed.filter((path) => existsSync(path)).sort((left, right) => majorOf(right) - majorOf(left));
  if (newest) return newest;
  throw new Refusal("CONFLICT", `${program} is needed. Install PostgreSQL's client programs (postgresql-client).`);
}

/** First removes what commands that were cut off have left, unless another is at work. */
async function makeScratch(data: string, resources: AsyncDisposableStack): Promise<string> {
  const lock = join(data, "backup.lock");
  const release = await holdLock(lock, "--exclusive", "try");
  if (release)
    for (const name of globSync(`${SCRATCH_PREFIX}*`, { cwd: data })) await rm(join(data, name), { recursive: true });
  await release?.();
  resources.adopt(await holdLock(lock, "--shared", "wait"), (release) => release?.());
  return resources.use(await mkdtempDisposable(join(data, SCRATCH_PREFIX))).path;
}

export const connectOnce = (config: Config, data: string) => connectDatabase(databaseAddress(config, data), 1).$client;

/** The stores must be running. */
export async function openStorage(config: Config, data: string, resources: AsyncDisposableStack): Promise<Storage> {
  return {
    sql: resources.adopt(connectOnce(config, data), (sql) => sql.end()),
    tool: postgresTool(databaseAddress(config, data), locateClient),
    scratch: await makeScratch(data, resources),
  };
}

/** What goes into a backup of the key and the token: only those that the operator does not hold already. */
export function backupSecrets(config: Config, data: string): Pick<Manifest, "keyCheck" | "kept"> {
  const kept = {
    "secret-key": config.ROUSE_SECRET_KEY ? undefined : readKept(data, "secret-key"),
    token: config.ROUSE_TOKEN ? undefined : readKept(data, "token"),
  };
  const key = config.ROUSE_SECRET_KEY ?? kept["secret-key"];
  return { keyCheck: key && keyCheckOf(key), kept };
}

/** Saves the database under `backups/` in the data folder, and gives the file's path. */
export async function saveSafetyCopy(
  config: Config,
  data: string,
  before: string,
  secrets = backupSecrets(config, data),
): Promise<string> {
  await using resources = new AsyncDisposableStack();
  const folder = join(data, "backups");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const ending = `-before-${before}.tar.gz`;
  const file = join(folder, new Date().toISOString().replaceAll(":", "") + ending);
  await writeBackup(await openStorage(config, data, resources), file, secrets);
  const copies = (await readdir(folder)).filter((name) => name.endsWith(ending)).sort();
  for (const name of copies.slice(0, -SAFETY_COPIES_KEPT)) await rm(join(folder, name));
  return file;
}

export async function backUpBeforeMigration(config: Config, data: string): Promise<void> {
  const sql = connectOnce(config, data);
  const version = await readSchemaVersion(sql).finally(() => sql.end());
  if (!version || version >= latestSchemaVersion()) return;
  const file = await saveSafetyCopy(config, data, "migration").catch((cause) => {
    throw new Error("The database is due a migration, and could not be backed up first", { cause });
  });
  console.error(`The database is due a migration. It has been backed up to ${file}`);
}
