import { once } from "node:events";
import type { RequestOptions } from "node:https";
import { type Duplex, PassThrough } from "node:stream";
import { WebSocket } from "ws";
import { duplexOver } from "../containers/duplex-over.ts";
import type { Cluster } from "./cluster.ts";

// The first byte of each message names its channel.
const [STDIN, STDOUT, STATUS, CLOSE] = [0, 1, 3, 255];
/** Load balancers drop a connection that is silent, as one is during a long command. */
const PING_INTERVAL_MS = 20_000;
const OPEN_TIMEOUT_MS = 30_000;

/**
 * The standard input and output of a new bash in a container. The library's own Exec ignores backpressure, and
 * whole disks pass through here. With `mustSucceed` the output ends in an error unless bash exits with 0.
 */
export async function execShell(
  cluster: Cluster,
  pod: string,
  container: string,
  mustSucceed = false,
): Promise<Duplex> {
  const query = new URLSearchParams({ container, stdin: "true", stdout: "true" });
  // The API server accepts the socket before it has found the container, so only a first byte shows that it runs.
  for (const word of ["bash", "-c", "echo; exec bash"]) query.append("command", word);
  const options: RequestOptions = {};
  await cluster.config.applyToHTTPSOptions(options);
  const url = `${cluster.config.getCurrentCluster()?.server}/api/v1/namespaces/${cluster.namespace}/pods/${pod}/exec?${query}`;
  const socket = new WebSocket(url, "v5.channel.k8s.io", { ...(options as object), perMessageDeflate: false });
  const output = new PassThrough().on("drain", () => socket.resume());
  const pinger = setInterval(() => socket.readyState === socket.OPEN && socket.ping(), PING_INTERVAL_MS).unref();

  let hasGreeted = false;
  let verdict = "";
  let fault = "the connection was lost";
  socket.on("message", (message: Buffer) => {
    if (message[0] === STATUS) verdict += message.subarray(1);
    if (message[0] !== STDOUT || message.length === 1) return;
    const chunk = message.subarray(hasGreeted ? 1 : 2);
    if (!hasGreeted) output.emit("greeting");
    hasGreeted = true;
    if (!output.write(chunk)) socket.pause();
  });
  socket.on("error", ({ message }) => {
    fault = message;
  });
  socket.on("close", () => {
    clearInterval(pinger);
    const hasEnded = mustSucceed ? verdict.includes('"status":"Success"') : verdict !== "";
    if (hasGreeted && hasEnded) output.end();
    else
      output.destroy(
        new Error(`A shell in the pod ${pod} failed: ${/"message":"(.*?)","/.exec(verdict)?.[1] ?? fault}`),
      );
  });

  const shell = duplexOver(output, {
    write: (chunk, done) => socket.send(Buffer.concat([Buffer.of(STDIN), chunk]), done),
    end: (done) => socket.send(Buffer.of(CLOSE, STDIN), done),
    destroy: () => socket.terminate(),
  });
  using _impatience = setTimeout(() => socket.terminate(), OPEN_TIMEOUT_MS);
  await once(output, "greeting");
  return shell;
}
