// Runs a development tool (`node bin/with-node.mjs vitest run`) on a recent Node.
import { installDependencies, toolEnvironment } from "./dependencies.mjs";
import { handOver } from "./recent-node.mjs";

const [tool = "node", ...args] = process.argv.slice(2);
installDependencies();
handOver(tool, args, { env: toolEnvironment(), stdio: "inherit" });
