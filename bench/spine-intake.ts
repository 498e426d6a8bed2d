import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { connect, type Socket } from "node:net";
import { join } from "node:path";
import { isListening } from "../apps/cli/services/daemon.ts";
import { redisProgram } from "../apps/cli/setup/requirements.ts";
import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import { eventsFor } from "../apps/demo/simulators/slack/simulator.ts";
import type { StoredMessage } from "../apps/demo/simulators/slack/workspace.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { startHubProcess } from "../test/support/hub-process.ts";
import { type Report, time } from "./measure.ts";
import { openDatabase } from "./seed.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

const CONNECTIONS = 64;
const ACCEPTED = Buffer.from("HTTP/1.1 200 ");
const LONG_WAIT_MS = 600_000;

async function startPeer(rig: Rig, resources: AsyncDisposableStack): Promise<string> {
  const start = (program: string, args: string[]) =>
    resources.adopt(spawn(program, args, { stdio: ["ignore", "pipe", "inherit"] }), async (child) => {
      if (child.kill("SIGKILL")) await once(child, "exit");
    });
  const dir = join(rig.folder, "peer");
  await mkdir(dir);
  const unixsocket = join(dir, "socket");
  const settings = { dir, unixsocket, port: "0", save: "", appendonly: "yes", appendfsync: "always" };
  start(
    redisProgram(),
    Object.entries(settings).flatMap(([name, value]) => [`--${name}`, value]),
  ).stdout.resume();
  await waitFor("the peer's Redis", () => isListening(unixsocket));
  const bolt = start(process.execPath, [
    join(import.meta.dirname, "spine-peer.ts"),
    unixsocket,
    rig.env.SLACK_SIGNING_SECRET,
  ]);
  return String(await once(bolt.stdout, "data")).trim();
}

/** Sends the next request whenever one has been answered. Both servers write an answer in one piece. */
function sendOn(socket: Socket, unsent: Iterator<Buffer>): Promise<void> {
  return new Promise((resolve, reject) => {
    function sendNext(): void {
      const { done, value } = unsent.next();
      if (done) resolve();
      else socket.write(value);
    }
    socket.on("error", reject).on("end", () => reject(new Error("The server hung up")));
    socket.on("data", (answer) => (answer.indexOf(ACCEPTED) === 0 ? sendNext() : reject(new Error(String(answer)))));
    sendNext();
  });
}

/**
 * Acknowledgements a second. Requests are signed and written out beforehand, and go over bare sockets: an HTTP client
 * would take half a core from the server that it measures.
 */
async function burst(rig: Rig, url: string, bodies: string[]): Promise<number> {
  const { host, hostname, port, pathname } = new URL(url);
  const requests = bodies.map((body) => {
    const headers = { host, "content-length": Buffer.byteLength(body), ...rig.slack.sign(body) };
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
    return Buffer.from([`POST ${pathname} HTTP/1.1`, ...lines, "", body].join("\r\n"));
  });
  const unsent = requests.values();
  const sockets = Array.from({ length: CONNECTIONS }, () => connect({ host: hostname, port: Number(port) }));
  try {
    return (1000 * bodies.length) / (await time(() => Promise.all(sockets.map((socket) => sendOn(socket, unsent)))));
  } finally {
    for (const socket of sockets) socket.destroy();
  }
}

/** A thread whose model never answers, so that its inbox only fills. */
async function followedThread(rig: Rig): Promise<StoredMessage> {
  const held = checkpoint(new Promise<string>(() => {}));
  const mention = rig.writeMention("INTAKE", [runBash("true"), held.step]);
  await rig.slack.announce(mention);
  await held.reached;
  return mention;
}

/** How many deliveries the hub can take. */
export async function run(report: Report): Promise<void> {
  await using rig = await startRig({}, "web");
  await using resources = new AsyncDisposableStack();
  const worker = resources.adopt(await startHubProcess(rig.env, "worker"), ({ stop }) => stop());
  const peerUrl = await startPeer(rig, resources);
  const sql = resources.use(openDatabase(rig));
  const drained = (table: string) =>
    waitFor(
      table,
      async () => (await sql`select from ${sql(table)} where state = 'pending' limit 1`).count === 0,
      LONG_WAIT_MS,
    );

  await rig.project("INTAKE");
  const threads = await Promise.all(Array.from({ length: report.size(40, 8) }, () => followedThread(rig)));
  const size = report.size(5000, 400);
  const [ours, theirs, routed]: number[][] = [[], [], []];
  const warmUps = report.size(3, 1);
  // A burst is short: one collection of garbage, or one new log file, moves its rate by a third.
  const rounds = warmUps + report.size(45, 1);
  for (let round = 0; round < rounds; round++) {
    const bodies = Array.from({ length: size }, (_, n) =>
      eventsFor(rig.slack.write({ thread: threads[n % threads.length], text: `!steer note ${n}` })),
    ).flat();
    // The peer has no worker, so ours waits too. It then finds the whole burst stored.
    worker.child.kill("SIGSTOP");
    ours.push(await burst(rig, rig.slack.webhook.url, bodies));
    worker.child.kill("SIGCONT");
    routed.push((1000 * size) / (await time(() => drained("deliveries"))));
    await drained("outbox");
    theirs.push(await burst(rig, peerUrl, bodies));
  }
  const { count } = await sql`select from messages where text like 'note %'`;
  if (count !== rounds * size) throw new Error(`${count} of ${rounds * size} messages reached an inbox.`);

  report.add({
    name: "Deliveries stored and acknowledged",
    unit: "/s",
    samples: ours.slice(warmUps),
    target: { timesPeer: 2 },
    peer: { name: "Bolt and BullMQ, fsync always", samples: theirs.slice(warmUps) },
  });
  report.add({
    name: "Deliveries routed into inboxes",
    unit: "/s",
    samples: routed.slice(warmUps),
    target: { atLeast: 2000 },
  });
}
