// Everything in this folder is plain JavaScript, because it must run on a Node too old for the rest. The way to the
// bundled commands is CommonJS, because setting up for ES modules would take as long as their own work.
const { existsSync } = require("node:fs");
const { CLIENT_BUILD, CLIENT_COMMANDS, isFresh } = require("./builds.cjs");
const { isRecentNode } = require("./node-version.cjs");

const [, , command = ""] = process.argv;

/** An older Node misreads some .env files. */
const needsRecentNode = async () => existsSync(".env") && (await import("./env-file.mjs")).readsEnvFile(command);

async function start() {
  if (CLIENT_COMMANDS.includes(command) && isFresh(CLIENT_BUILD) && (isRecentNode || !(await needsRecentNode())))
    require(`${CLIENT_BUILD}/client-entry.cjs`);
  else await (await import("./launch.mjs")).launch(command);
}

// The Node that handed over was killed outright; its caller believes that Rouse is gone.
process.on("disconnect", () => process.kill(process.pid, "SIGKILL"));
process.channel?.unref();

start().catch((error) => {
  console.error(`rouse: ${error instanceof Error ? error.message : error}`);
  process.exit(1);
});
