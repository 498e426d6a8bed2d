import { accessSync, constants, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { isFresh } from "./builds.cjs";

/**
 * Builds beside `folder` and then takes its place, so that processes that build at once never use half of a build.
 * @param {string} folder
 * @param {(draft: string) => Promise<void>} build
 */
export async function replaceBuild(folder, build) {
  if (isFresh(folder)) return;
  // Before the work, since the folder may be another user's.
  if (existsSync(folder)) accessSync(folder, constants.W_OK);
  const draft = `${folder}-${process.pid}`;
  mkdirSync(draft, { recursive: true });
  try {
    await build(draft);
    if (isFresh(folder)) return;
    rmSync(folder, { recursive: true, force: true });
    renameSync(draft, folder);
  } finally {
    rmSync(draft, { recursive: true, force: true });
  }
}
