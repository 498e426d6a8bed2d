import type { RequestOptions } from "node:https";
import type { Duplex } from "node:stream";
import { WebSocket } from "ws";
import { type ExecConnection, execShellOver, SHELL_COMMAND } from "../containers/exec-shell.ts";
import type { Cluster } from "./cluster.ts";

// The first byte of each message names its channel.
const [STDIN, STDOUT, STDERR, STATUS, CLOSE] = [0, 1, 2, 3, 255];
/** Load balancers drop a connection that is silent, as one is during a long command. */
const PING_INTERVAL_MS = 20_000;

/**
 * The standard input and output of a new bash in a container. The library's own Exec ignores backpressure, and
 * whole disks pass through here.
 */
export async function execShell(
  cluster: Cluster,
  pod: string,
  container: string,
  mustSucceed = false,
): Promise<Duplex> {
  const query = new URLSearchParams({ container, stdin: "true", stdout: "true", stderr: "true" });
  for (const word of SHELL_COMMAND) query.append("command", word);
  const options: RequestOptions = {};
  await cluster.config.applyToHTTPSOptions(options);
  const url = `${cluster.config.getCurrentCluster()?.server}/api/v1/namespaces/${cluster.namespace}/pods/${pod}/exec?${query}`;
  const socket = new WebSocket(url, "v5.channel.k8s.io", { ...(options as object), perMessageDeflate: false });
  const pinger = setInterval(() => socket.readyState === socket.OPEN && socket.ping(), PING_INTERVAL_MS).unref();
  const connection: ExecConnection = {
    write: (chunk, done) => socket.send(Buffer.concat([Buffer.of(STDIN), chunk]), done),
    end: (done) => socket.send(Buffer.of(CLOSE, STDIN), done),
    destroy: () => socket.terminate(),
    pause: () => socket.pause(),
    resume: () => socket.resume(),
  };
  const shell = execShellOver(connection, mustSucceed);

  let status = "";
  let fault: string | undefined;
  socket.on("message", (message: Buffer) => {
    const content = message.subarray(1);
    if (message[0] === STDOUT) shell.onOutput(content);
    if (message[0] === STDERR) shell.onErrorOutput(content);
    if (message[0] === STATUS) status += content;
  });
  socket.on("error", ({ message }) => {
    fault = message;
  });
  socket.on("close", () => {
    clearInterval(pinger);
    shell.onClose(/"message":"(.*?)","/.exec(status)?.[1] ?? fault);
  });
  return shell.opened;
}
