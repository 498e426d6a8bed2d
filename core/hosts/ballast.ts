import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { runProgram } from "../run-program.ts";

/** Holds some space in a file while there is plenty, and hands it to the database when the reserve is half gone. */
export async function tendBallast(dataDirectory: string, free: number, reserve: number): Promise<void> {
  const ballast = join(dataDirectory, "ballast");
  if (free < reserve / 2) rmSync(ballast, { force: true });
  else if (free > 2 * reserve && !existsSync(ballast))
    await runProgram(["fallocate", "--posix", "--length", String(reserve / 4), ballast]);
}
