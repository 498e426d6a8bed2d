// Everything in this folder is plain JavaScript, because it must run on a Node too old for the rest.
import { CLIENT_COMMANDS, isClientFresh, runClient } from "./built-client.js";
import { isRecentNode } from "./node-version.js";

const { existsSync } = process.getBuiltinModule("node:fs");
const [, , command = ""] = process.argv;

// The Node that handed over was killed outright; its caller believes that Rouse is gone.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.channel?.unref();

/** An older Node misreads some .env files. */
const needsRecentNode = async () => existsSync(".env") && (await import("./env-file.js")).readsEnvFile(command);

try {
  if (CLIENT_COMMANDS.includes(command) && isClientFresh() && (isRecentNode || !(await needsRecentNode()))) runClient();
  else await (await import("./launch.js")).launch(command);
} catch (error) {
  console.error(`rouse: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
}
