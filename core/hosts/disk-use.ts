import { statfs } from "node:fs/promises";
import { join } from "node:path";
import { asOwner } from "../machines/local/identity.ts";
import { runProgram } from "../run-program.ts";
import { type DiskUse, deleteScript, IS_RECENT, measureScript, readMeasure, spareBytes } from "./disk-scripts.ts";

const UPPER = { files: "upper -xdev", isRecent: IS_RECENT };

export const freeBytes = async (path: string): Promise<number> => spareBytes(await statfs(path));

const folderOf = (dataDirectory: string, id: string) => ({ cwd: join(dataDirectory, "machines", id) });

/** What a local machine has written. */
export async function measureDisk(dataDirectory: string, id: string): Promise<DiskUse> {
  const argv = asOwner(["sh", "-c", measureScript(UPPER)]);
  return readMeasure(id, await runProgram(argv, folderOf(dataDirectory, id)).catch(() => ""));
}

/** For a sleeping machine, whose lock keeps it from starting meanwhile. */
export function deleteRecentFiles(dataDirectory: string, id: string, bytes: number): Promise<string> {
  const argv = ["bash", "--norc", "-c", deleteScript(UPPER, bytes)];
  return runProgram(["flock", "--nonblock", "lock", ...asOwner(argv)], folderOf(dataDirectory, id));
}
