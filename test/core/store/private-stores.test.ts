import { spawn } from "node:child_process";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { livePid } from "../../../apps/cli/services/daemon.ts";
import { eventsFor, MENTION } from "../../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { startHubProcess } from "../../support/hub-process.ts";
import { outcomes, tell } from "../../support/spine.ts";
import { gate, useWorld } from "../../support/world.ts";

const world = useWorld({ ownProcess: true, env: { ROUSE_LEASE_SECONDS: "2" } });
const inData = (path) => join(world.env.ROUSE_DATA, path);
const postgres = () => livePid(inData("postgres/data/postmaster.pid"), "postgres");
const redis = () => livePid(inData("redis/pid"), "redis-server");
let project = null;
beforeAll(async () => {
  project = await world.project({ repositories: [] });
});

async function killStores() {
  for (const find of [postgres, redis]) process.kill(find(), "SIGKILL");
  await waitFor("the stores to die", () => !postgres() && !redis());
}

test("the stores listen on no port, and are closed to other users", () => {
  const [, , , , , listenAddress] = readFileSync(inData("postgres/data/postmaster.pid"), "utf8").split("\n");
  expect(listenAddress).toBe("");
  for (const path of ["postgres", "redis", "secret-key"]) expect(statSync(inData(path)).mode & 0o077).toBe(0);
});

test("after kill -9 of the hub and both stores, an acknowledged mention is answered", async () => {
  const held = gate();
  const mention = await world.slack.say({ channel: project.channel, text: `${MENTION} ${world.cue([held.step])}` });
  await world.running.kill();
  await killStores();
  held.open();
  await world.start();
  expect(await waitFor("the reply", () => world.slack.replies(mention).at(-1))).toBe("Done.");
});

test("after a power cut, a pid file that is empty or names another PostgreSQL does not stop the start", async () => {
  const other = spawn("sleep", ["600"], { argv0: "postgres" });
  onTestFinished(() => other.kill());
  for (const left of ["", `${other.pid}\n`]) {
    await world.running.stop();
    writeFileSync(inData("postgres/data/postmaster.pid"), left);
    await world.start();
  }
  expect(other.signalCode).toBe(null);
  expect(readFileSync(inData("postgres/log"), "utf8")).toMatch(/is shut down.*is ready/s);
});

test("stores that die under a running hub come back, and meanwhile nothing is acknowledged", async () => {
  const held = gate();
  const thread = await world.dispatch(project, [held.step]);
  await held.reached;
  // Frozen, the hub cannot mend anything before the delivery arrives.
  world.running.child.kill("SIGSTOP");
  await killStores();
  const mention = world.slack.write({ channel: project.channel, text: `${MENTION} hello` });
  const attempt = world.slack.deliver(eventsFor(mention)[0]);
  held.open();
  world.running.child.kill("SIGCONT");
  const { status } = await attempt;
  expect([200, 503]).toContain(status);

  await waitFor("readiness", async () => postgres() && (await fetch(`${world.url}/readyz`)).ok);
  if (status === 503) await world.slack.announce(mention);
  await waitFor("the reply", () => world.slack.replies(mention)[0]);
  await world.settled(thread);
  expect(await outcomes(world, thread)).toEqual(["finished"]);
});

test("a web and a worker process that start together share the stores, and the last to leave stops them", async () => {
  expect(await world.running.stop()).toMatchObject({ code: 0 });
  expect([postgres(), redis()]).toEqual([undefined, undefined]);

  const [web, worker] = await Promise.all(["web", "worker"].map((role) => startHubProcess(world.env, role)));
  try {
    const call = (name, input) =>
      fetch(`${web.url}/api/v1/${name}`, {
        method: "POST",
        headers: { authorization: `Bearer ${world.token}` },
        body: JSON.stringify(input),
      }).then((response) => response.json());
    const held = gate();
    const thread = await call("threads.dispatch", { projectId: project.key, text: world.cue([held.step]) });
    const request = await held.reached;
    await tell({ call }, thread, "an interrupt from another process");
    await request.closed;
    await worker.stop();
    expect(await call("threads.inspect", { threadId: thread.code })).toMatchObject({ code: thread.code });
  } finally {
    await Promise.all([worker.stop(), web.stop()]);
  }
  expect([postgres(), redis()]).toEqual([undefined, undefined]);
});
