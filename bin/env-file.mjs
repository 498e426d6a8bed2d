import { spawnSync } from "node:child_process";
import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { CLIENT_COMMANDS } from "./builds.cjs";
import { decodeText } from "./text.mjs";

/** People run these inside their projects' checkouts, to call a hub that is elsewhere. */
const RUN_IN_CHECKOUTS = [...CLIENT_COMMANDS, "doctor"];
/** All that a command needs to find its hub. The rest of a project's file is the project's. */
const CLIENT_SETTINGS = ["ROUSE_URL", "ROUSE_TOKEN", "ROUSE_DATA", "ROUSE_CACHE", "PORT"];

/** @type {(folder: string) => boolean} */
const isInCheckout = (folder) =>
  existsSync(join(folder, ".git")) || (dirname(folder) !== folder && isInCheckout(dirname(folder)));

/** Git may be missing, or refuse another user's checkout. Only its exit code 1 says that a file is not tracked. */
const mayBeCommitted = () =>
  isInCheckout(process.cwd()) &&
  spawnSync("git", ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", ".env"]).status !== 1;

/**
 * Whether there is a `.env` in the working directory that this command reads.
 * @param {string} command
 */
export function readsEnvFile(command) {
  // A folder of that name is someone's Python environment.
  if (statSync(".env", { throwIfNoEntry: false })?.isDirectory() !== false) return false;
  // One that came with a repository must not choose the hub, draw a token, or reach the agent's commands.
  return command !== "connect" && !(RUN_IN_CHECKOUTS.includes(command) && mayBeCommitted());
}

/**
 * Variables that already have a value win.
 * @param {string} command
 * @param {string[]} [only]
 */
export function loadEnvFile(command, only = CLIENT_COMMANDS.includes(command) ? CLIENT_SETTINGS : undefined) {
  if (!readsEnvFile(command)) return;
  const path = resolve(".env");
  for (const [name, value] of Object.entries(parseEnv(decodeText(readFileSync(path), path)))) {
    if (!only || only.includes(name)) process.env[name] ||= value;
  }
}
