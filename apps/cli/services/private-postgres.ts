import { existsSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { isRoot } from "../../../bin/places.mjs";
import { Refusal } from "../../../core/errors.ts";
import { runProgram } from "../../../core/run-program.ts";
import { postgresDirectories } from "../setup/requirements.ts";
import { type Daemon, daemonAt, isListening, livePid, readIfThere, startDaemon } from "./daemon.ts";

/** PostgreSQL refuses to run as root. */
const SYSTEM_USER = "rouse-postgres";
const RESTART_ATTEMPTS = 50;
/** Above the highest that Linux gives out. */
const NO_SUCH_PID = 2 ** 22 + 1;
/** Also tells a private server from the system's own, which may get its pid after a reboot. */
const PRIVATE_SOCKET = "unix_socket_permissions=0700";

export const postgresFolder = (dataDirectory: string): string => join(dataDirectory, "postgres");

async function systemUserIds(): Promise<[uid: number, gid: number]> {
  const look = () => runProgram(["getent", "passwd", SYSTEM_USER]);
  const create = () =>
    runProgram(["useradd", "--system", "--no-create-home", "--shell=/usr/sbin/nologin", SYSTEM_USER]);
  const [, , uid, gid] = (await look().catch(() => create().then(look, look))).split(":");
  return [Number(uid), Number(gid)];
}

function isOpenToOthers(path: string): boolean {
  return path === "/" || ((statSync(path).mode & 0o001) !== 0 && isOpenToOthers(dirname(path)));
}

/** How to run PostgreSQL's programs, and the path by which they reach `folder`. */
async function findRunner(folder: string): Promise<{ prefix: string[]; path: string }> {
  if (!isRoot) return { prefix: [], path: folder };
  const [uid, gid] = await systemUserIds();
  if (statSync(folder).uid !== uid) await runProgram(["chown", "-hR", `${uid}:${gid}`, folder]);
  const asUser = ["setpriv", `--reuid=${uid}`, `--regid=${gid}`, "--clear-groups"];
  if (isOpenToOthers(dirname(folder))) return { prefix: asUser, path: folder };
  // Under a private folder such as /root, a mount that only the server sees gives it a way in.
  return {
    prefix: ["unshare", "--mount", "sh", "-c", 'mount --no-mtab --bind "$0" /mnt && exec "$@"', folder, ...asUser],
    path: "/mnt",
  };
}

async function findPrograms(dataFolder: string): Promise<string> {
  const major = readIfThere(join(dataFolder, "PG_VERSION")).trim();
  for (const directory of postgresDirectories()) {
    if (!major || (await runProgram([join(directory, "postgres"), "--version"])).includes(`) ${major}.`))
      return directory;
  }
  throw new Refusal(
    "CONFLICT",
    `${dataFolder} needs PostgreSQL ${major}, which is not installed. Install that version.`,
  );
}

async function launch(folder: string, isReady: () => Promise<boolean>): Promise<void> {
  const data = join(folder, "data");
  const [programs, { prefix, path }] = await Promise.all([findPrograms(data), findRunner(folder)]);
  if (!existsSync(data)) {
    rmSync(`${data}.partial`, { recursive: true, force: true });
    // Under the name C, PostgreSQL compares bytes itself. The order is the same, and indexes are quicker.
    const options = ["--username=rouse", "--auth=trust", "--encoding=UTF8", "--locale=C.UTF-8", "--lc-collate=C"];
    await runProgram([...prefix, join(programs, "initdb"), ...options, `--pgdata=${path}/data.partial`], { cwd: "/" });
    renameSync(`${data}.partial`, data);
  }
  const settings = [
    "listen_addresses=",
    `unix_socket_directories="${path}"`,
    PRIVATE_SOCKET,
    "jit=off",
    "log_checkpoints=off",
    "log_min_error_statement=panic",
  ];
  const server = [
    ...prefix,
    join(programs, "postgres"),
    "-D",
    `${path}/data`,
    ...settings.flatMap((setting) => ["-c", setting]),
  ];
  await startDaemon("PostgreSQL", server, join(folder, "log"), isReady);
}

/** Starts PostgreSQL on a socket in a private folder, or adopts the one that a killed hub left. */
export async function startPrivatePostgres(dataDirectory: string): Promise<Daemon> {
  const folder = postgresFolder(dataDirectory);
  const pidFile = join(folder, "data/postmaster.pid");
  const socket = join(folder, ".s.PGSQL.5432");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const isReady = async () => /^ready/m.test(readIfThere(pidFile)) && isListening(socket);

  for (let attempt = 1; !(await isReady()); ) {
    if (livePid(pidFile, PRIVATE_SOCKET)) {
      await delay(20);
      continue;
    }
    // PostgreSQL takes a dead server's lock files for live ones while its pid lingers or has been reused.
    rmSync(`${socket}.lock`, { force: true });
    const left = readIfThere(pidFile);
    if (/^\d/.test(left)) writeFileSync(pidFile, left.replace(/^\d+/, String(NO_SUCH_PID)).replace(/^ready/m, "stale"));
    else rmSync(pidFile, { force: true });
    await launch(folder, isReady).catch(async (error: Error) => {
      // The killed server's backends take a moment to notice and leave.
      if (!error.message.includes("still in use") || attempt++ === RESTART_ATTEMPTS) throw error;
      await delay(200);
    });
  }
  return daemonAt(pidFile, PRIVATE_SOCKET, "SIGINT");
}
