// Usage, in a new network namespace: node in-own-network.ts FOLDER PORTS ARGUMENT...
// Runs `rouse ARGUMENT...` with no way out but these loopback ports, each of which leads to the socket FOLDER/PORT.
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { programEnvironment } from "../../core/run-program.ts";
import { relay } from "./hosts-support.ts";

const [folder, ports] = process.argv.splice(2, 2);
execFileSync("ip", ["link", "set", "lo", "up"], { env: programEnvironment });
for (const port of ports.split(","))
  await relay({ host: "127.0.0.1", port: Number(port) }, { path: join(folder, port) });
await import("../../bin/start.cjs");
