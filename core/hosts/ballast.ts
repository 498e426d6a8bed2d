import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../config.ts";
import { runProgram } from "../run-program.ts";

const ballastIn = (dataDirectory: string): string => join(dataDirectory, "ballast");

export const reserveBytes = (config: Config): number => config.ROUSE_DISK_RESERVE_MB * 2 ** 20;

/** Hands the ballast's space to the database once the reserve is half gone. */
export function releaseBallast(dataDirectory: string, free: number, reserve: number): void {
  if (free < reserve / 2) rmSync(ballastIn(dataDirectory), { force: true });
}

/** Holds some space in a file while there is plenty. */
export async function tendBallast(dataDirectory: string, free: number, reserve: number): Promise<void> {
  const ballast = ballastIn(dataDirectory);
  releaseBallast(dataDirectory, free, reserve);
  if (free > 2 * reserve && !existsSync(ballast))
    await runProgram(["fallocate", "--posix", "--length", String(reserve / 4), ballast]);
}
