import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot = fileURLToPath(new URL("..", import.meta.url));
export const isRoot = process.getuid?.() === 0;

/** @param {NodeJS.ProcessEnv} env */
export function dataDirectory(env) {
  const usual = isRoot ? "/var/lib" : env.XDG_DATA_HOME || join(homedir(), ".local/share");
  return resolve(env.ROUSE_DATA || join(usual, "rouse"));
}

/** @param {NodeJS.ProcessEnv} env */
export function cacheDirectory(env) {
  const usual = isRoot ? "/var/cache" : env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return resolve(env.ROUSE_CACHE || join(usual, "rouse"));
}
