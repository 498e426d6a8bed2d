import { existsSync, statfsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { asOwner } from "../machines/local/identity.ts";
import { runProgram } from "../run-program.ts";
import { type DiskUse, deleteScript, IS_RECENT, measureScript, readMeasure, spareBytes } from "./disk-scripts.ts";

const UPPER = { root: "upper", files: "upper -xdev", workspaces: "{upper,lower/*}/workspace", isRecent: IS_RECENT };

// A file that was deleted while open is in no folder, and still takes space.
const MEASURE_DELETED = `pid=$(grep -ohP '"init_process_pid":\\K\\d+' runc/*/state.json)
find -L /proc/"$pid"/root/proc/[0-9]*/fd -maxdepth 1 -type f -links 0 -size +1024k \\
  -exec stat --file-system --printf '%T ' {} \\; -printf '%i %k\\n' 2>/dev/null |
  awk '$1 ~ /^overlay/ && !seen[$2]++ { kb += $3 } END { printf "%.0f", kb }'`;

export const freeBytes = (path: string): number => spareBytes(statfsSync(path));

const folderOf = (dataDirectory: string, id: string) => ({ cwd: join(dataDirectory, "machines", id) });

async function measureMachine(dataDirectory: string, id: string): Promise<DiskUse> {
  const run = (script: string) =>
    runProgram(asOwner(["sh", "-c", script]), folderOf(dataDirectory, id)).catch(() => "");
  const [files, deletedKb] = await Promise.all([run(measureScript(UPPER)), run(MEASURE_DELETED)]);
  const { bytes, recentBytes } = readMeasure(id, files);
  const deletedBytes = Number(deletedKb) * 1024;
  return { id, bytes: bytes + deletedBytes, recentBytes: recentBytes + deletedBytes, deletedBytes };
}

/** What each running local machine has written, whichever worker started it: that worker may be dead. */
export async function measureRunningMachines(dataDirectory: string): Promise<DiskUse[]> {
  const folder = join(dataDirectory, "machines");
  const uses = [];
  // Machines may stand still meanwhile, and `glob` takes half a second over a few thousand sleeping ones.
  for (const id of existsSync(folder) ? await readdir(folder) : [])
    if (existsSync(join(folder, id, "runc", id))) uses.push(await measureMachine(dataDirectory, id));
  return uses;
}

/** For a sleeping machine, whose lock keeps it from starting meanwhile. */
export function deleteRecentFiles(dataDirectory: string, id: string, bytes: number): Promise<string> {
  const argv = ["bash", "--norc", "-c", deleteScript(UPPER, bytes)];
  return runProgram(["flock", "--nonblock", "lock", ...asOwner(argv)], folderOf(dataDirectory, id));
}
