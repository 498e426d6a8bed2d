// Everything in this folder is plain JavaScript, because it must run on a Node too old for the rest.
import module from "node:module";
import { fileURLToPath } from "node:url";
import { installDependencies } from "./dependencies.js";
import { loadEnvFile } from "./env-file.js";
import { allowPackagedSources } from "./packaged-sources.js";
import { handOver, isRecentNode, recentNode } from "./recent-node.js";
import { rememberDrizzleImports } from "./remember-imports.js";

const [, , command = ""] = process.argv;

try {
  if (isRecentNode) {
    loadEnvFile(command);
    installDependencies();
    module.enableCompileCache();
    allowPackagedSources();
    if (command === "serve") rememberDrizzleImports();
  } else {
    // Only the cache's place is taken from .env here: the newer Node reads the file better.
    loadEnvFile(command, ["ROUSE_CACHE"]);
    handOver(recentNode(), [fileURLToPath(import.meta.url), ...process.argv.slice(2)]);
  }
} catch (error) {
  console.error(`rouse: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}

if (isRecentNode) {
  // The Node that handed over was killed outright; its caller believes that Rouse is gone.
  process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
  process.channel?.unref();
  await import("../apps/cli/main.ts");
}
