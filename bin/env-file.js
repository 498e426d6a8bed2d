import { spawnSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { CLIENT_COMMANDS } from "./built-client.js";
import { decodeText } from "./text.js";

/** People run these inside their projects' checkouts, to call a hub that is elsewhere. */
const RUN_IN_CHECKOUTS = [...CLIENT_COMMANDS, "doctor"];

const isCommitted = () =>
  spawnSync("git", ["-c", "core.fsmonitor=false", "ls-files", "--error-unmatch", ".env"]).status === 0;

/**
 * Reads `.env` in the working directory. Variables that already have a value win.
 * @param {string} command
 * @param {string[]} [only]
 */
export function loadEnvFile(command, only) {
  const path = resolve(".env");
  // A folder of that name is someone's Python environment.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false) return;
  // One that came with a repository must not choose the hub, draw a token, or reach the agent's commands.
  if (command === "connect" || (RUN_IN_CHECKOUTS.includes(command) && isCommitted())) return;
  for (const [name, value] of Object.entries(parseEnv(decodeText(readFileSync(path), path)))) {
    if (!only || only.includes(name)) process.env[name] ||= value;
  }
}
