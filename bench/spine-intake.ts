import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { Pool } from "undici";
import { isListening } from "../apps/cli/services/daemon.ts";
import { postgresFolder } from "../apps/cli/services/private-postgres.ts";
import { redisProgram } from "../apps/cli/setup/requirements.ts";
import { runBash } from "../apps/demo/simulators/model/simulator.ts";
import { eventsFor } from "../apps/demo/simulators/slack/simulator.ts";
import type { StoredMessage } from "../apps/demo/simulators/slack/workspace.ts";
import { waitFor } from "../apps/demo/wait-for.ts";
import { connectDatabase } from "../core/store/database.ts";
import { startHubProcess } from "../test/support/hub-process.ts";
import { type Report, time } from "./measure.ts";
import { checkpoint, type Rig, startRig } from "./spine-rig.ts";

const CONNECTIONS = 64;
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

/** The status of the answer to one request, by the leanest of undici's interfaces. */
function post(pool: Pool, request: { path: string; body: string; headers: Record<string, string> }): Promise<number> {
  return new Promise((resolve, reject) => {
    let status = 0;
    pool.dispatch(
      { ...request, method: "POST" },
      {
        onRequestStart() {},
        onResponseStart(_controller, statusCode) {
          status = statusCode;
        },
        onResponseData() {},
        onResponseEnd: () => resolve(status),
        onResponseError: (_controller, error) => reject(error),
      },
    );
  });
}

/** Acknowledgements a second. Signing is done beforehand, so that the sender takes as little of the CPU as it can. */
async function burst(rig: Rig, url: string, bodies: string[]): Promise<number> {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin, { connections: CONNECTIONS });
  const unsent = bodies.map((body) => ({ path, body, headers: rig.slack.sign(body) })).values();
  async function send(): Promise<void> {
    for (const request of unsent) {
      const status = await post(pool, request);
      if (status !== 200) throw new Error(`${url} answered ${status}`);
    }
  }
  const ms = await time(() => Promise.all(Array.from({ length: CONNECTIONS }, send)));
  await pool.close();
  return (1000 * bodies.length) / ms;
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
  const { $client: sql } = connectDatabase({ socketDirectory: postgresFolder(rig.env.ROUSE_DATA) }, 1);
  resources.defer(() => sql.end());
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
  // Both servers take about 10,000 requests to finish compiling their code.
  const warmUps = report.size(3, 1);
  const rounds = warmUps + report.size(15, 1);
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
