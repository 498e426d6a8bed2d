import { readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import { parseEnv } from "node:util";
import { decodeText } from "./text.js";

/**
 * Reads `.env` in the working directory. Variables that already have a value win.
 * @param {string[]} [only]
 */
export function loadEnvFile(only) {
  const path = resolve(".env");
  // A folder of that name is someone's Python environment.
  if (statSync(path, { throwIfNoEntry: false })?.isDirectory() !== false) return;
  for (const [name, value] of Object.entries(parseEnv(decodeText(readFileSync(path), path)))) {
    if (!only || only.includes(name)) process.env[name] ||= value;
  }
}
