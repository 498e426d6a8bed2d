// Runs a development tool (`node bin/with-node.js vitest run`) on a recent Node.
import { installDependencies, toolEnvironment } from "./dependencies.js";
import { handOver } from "./recent-node.js";

const [tool = "node", ...args] = process.argv.slice(2);
installDependencies();
handOver(tool, args, { env: toolEnvironment(), stdio: "inherit" });
