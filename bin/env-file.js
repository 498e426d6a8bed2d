import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";

/**
 * Reads `.env` in the working directory. Variables that are already set win.
 * @param {string[]} [only]
 */
export function loadEnvFile(only) {
  if (!existsSync(".env")) return;
  for (const [name, value] of Object.entries(parseEnv(new TextDecoder().decode(readFileSync(".env"))))) {
    if (!only || only.includes(name)) process.env[name] ??= value;
  }
}
