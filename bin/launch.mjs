import module from "node:module";
import { fileURLToPath } from "node:url";
import { CLIENT_COMMANDS } from "./builds.cjs";
import { buildClient } from "./client-build.mjs";
import { installDependencies } from "./dependencies.mjs";
import { loadEnvFile } from "./env-file.mjs";
import { isRecentNode } from "./node-version.cjs";
import { allowPackagedSources } from "./packaged-sources.mjs";
import { handOver, recentNode } from "./recent-node.mjs";
import { rememberDrizzleImports } from "./remember-imports.mjs";

/**
 * Runs a command from its sources, first getting the Node and the packages that those need.
 * @param {string} command
 */
export async function launch(command) {
  if (!isRecentNode) {
    // Only the cache's place is taken from .env here: the newer Node reads the file better.
    loadEnvFile(command, ["ROUSE_CACHE"]);
    return handOver(recentNode(), [fileURLToPath(new URL("start.cjs", import.meta.url)), ...process.argv.slice(2)]);
  }
  loadEnvFile(command);
  installDependencies();
  // For the next time. A checkout that cannot be written to goes on without.
  if (CLIENT_COMMANDS.includes(command)) await buildClient().catch(() => {});
  module.enableCompileCache();
  allowPackagedSources();
  if (command === "serve") rememberDrizzleImports();
  await import("../apps/cli/main.ts");
}
