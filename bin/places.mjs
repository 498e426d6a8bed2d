import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const packageRoot = fileURLToPath(new URL("..", import.meta.url));
export const isRoot = process.getuid?.() === 0;

/**
 * No shell reads a .env file, so the home folder is put in here.
 * @param {string} path
 */
const absolute = (path) => resolve(path.trim().replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, homedir));

/** @param {NodeJS.ProcessEnv} env */
export function dataDirectory(env) {
  const usual = isRoot ? "/var/lib" : env.XDG_DATA_HOME || join(homedir(), ".local/share");
  return absolute(env.ROUSE_DATA || join(usual, "rouse"));
}

/** @param {NodeJS.ProcessEnv} env */
export function cacheDirectory(env) {
  const usual = isRoot ? "/var/cache" : env.XDG_CACHE_HOME || join(homedir(), ".cache");
  return absolute(env.ROUSE_CACHE || join(usual, "rouse"));
}

/** @param {NodeJS.ProcessEnv} env */
export const placesOf = (env) => ({ dataDirectory: dataDirectory(env), cacheDirectory: cacheDirectory(env) });
