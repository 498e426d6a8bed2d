import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { ListMultipartUploadsCommand, ListObjectsV2Command } from "@aws-sdk/client-s3";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openObjectStore } from "../../apps/cli/services/objects.ts";
import { startHub } from "../../apps/cli/start-hub.ts";
import { callTool, runBash } from "../../apps/demo/simulators/model/simulator.ts";
import { MENTION } from "../../apps/demo/simulators/slack/simulator.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { isRoot } from "../../bin/places.mjs";
import { readConfig } from "../../core/config.ts";
import { peek } from "../support/spine.ts";
import { createWorld } from "../support/world.ts";
import { driverAt, relay, shareStores, wipeHost } from "./hosts-support.ts";
import { startSeaweed } from "./seaweed.ts";

let seaweed = null;
let world = null;
let workerEnv = null;

beforeAll(async () => {
  world = await createWorld({
    async env({ folder }) {
      seaweed = await startSeaweed(join(folder, "seaweed"));
      return { ...seaweed.env, ROUSE_SECRET_KEY: randomBytes(32).toString("hex") };
    },
  });
  await world.running.stop();
  world.running = await startHub(world.env, "web");
  world.sendWebhooksTo(world.url);
  workerEnv = { ...world.env, ...(await shareStores(world.env.ROUSE_DATA)) };
});
afterAll(async () => {
  await world?.running.stop();
  await seaweed?.stop();
  await world?.strike();
});

/** A worker with a data folder and a network namespace of its own. */
async function startHost(name) {
  const data = join(world.folder, name);
  const ports = [...new Set(Object.values(workerEnv).flatMap((value) => /127\.0\.0\.1:(\d+)/.exec(value)?.[1] ?? []))];
  for (const port of ports.filter((each) => !existsSync(join(world.folder, each))))
    await relay({ path: join(world.folder, port) }, { host: "127.0.0.1", port: Number(port) });
  const inside = [process.execPath, join(import.meta.dirname, "in-own-network.ts"), world.folder, ports.join()];
  const child = spawn("unshare", ["--net", ...inside, "serve", "--role", "worker"], {
    cwd: "/",
    env: { PATH: process.env.PATH, ...workerEnv, ROUSE_DATA: data },
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(child, "exit");
  const destroy = () => Promise.all([child.kill("SIGKILL"), exited]).then(() => wipeHost(data));
  onTestFinished(destroy);
  await once(child.stdout, "data");
  return { data, destroy };
}

test("S3 keeps objects whole or not at all, and says when it refuses", async () => {
  const store = await openObjectStore(readConfig(seaweed.env), "");
  const large = randomBytes(40 * 2 ** 20);
  for (const content of [Buffer.alloc(0), large]) {
    await store.put("things/one", Readable.from([content]));
    expect((await buffer(await store.get("things/one"))).equals(content)).toBe(true);
  }
  const { Contents } = await seaweed.client.send(new ListObjectsV2Command({ Bucket: "rouse", Prefix: "a/" }));
  expect(Contents.map(({ Key }) => Key)).toEqual(["a/prefix/things/one"]);
  await store.remove("things/one");
  await store.remove("things/one");
  expect(await store.get("things/one")).toBeUndefined();

  async function* cutOff() {
    yield large;
    throw new Error("cut off");
  }
  await expect(store.put("things/two", Readable.from(cutOff()))).rejects.toThrow();
  expect(await store.get("things/two")).toBeUndefined();
  expect((await seaweed.client.send(new ListMultipartUploadsCommand({ Bucket: "rouse" }))).Uploads ?? []).toEqual([]);

  for (const fault of [{ ROUSE_S3_SECRET_ACCESS_KEY: "wrong" }, { ROUSE_OBJECT_STORE: "s3://no-such-bucket" }]) {
    const faulty = await openObjectStore(readConfig({ ...seaweed.env, ...fault }), "");
    await expect(faulty.get("things/one")).rejects.toThrow("The object store at s3://");
  }
});

test.runIf(isRoot)("a thread whose host is destroyed in the middle of a turn is finished on another", async () => {
  const first = await startHost("first");
  const { key: projectId, channel, repository } = await world.project();
  const initialize = { script: "head -c 8 /dev/urandom | base64 >~/built; sudo rm /usr/bin/jq" };
  await world.call("environments.save", { projectId, repositories: { [repository.name]: { initialize } } });
  await world.call("snapshots.configure", { projectId, enabled: true });
  await world.call("snapshots.build", { projectId });
  const { latestBuild } = await waitFor("the snapshot", async () => {
    const state = await world.call("snapshots.inspect", { projectId });
    return ["ready", "failed"].includes(state.latestBuild?.status) && state;
  });
  expect(latestBuild).toMatchObject({ status: "ready", error: null });

  const cue = world.cue([
    runBash("git switch -qc work; echo one >one; git add .; git commit -qm One; echo two >two; cat ~/built"),
    "Half done.",
    runBash("touch ~/started; sleep 600"),
    runBash("git add .; git commit -qm Two; cat ~/built /var/tmp/attachments/*/notes.txt; type jq"),
    callTool("open_pull_request", { title: "Both", body: "One and two." }),
    "All done.",
  ]);
  const files = [world.slack.upload("notes.txt", "attached-words")];
  const mention = await world.slack.say({ channel, text: `${MENTION} ${cue}`, files });
  await waitFor("the first reply", () => world.slack.replies(mention).length === 1);
  const second = await startHost("second");
  await world.slack.say({ thread: mention, text: "go on" });
  const [machineId] = await driverAt(first.data).list();
  await waitFor("the long command", () => peek(driverAt(first.data), machineId, "ls ~/started 2>/dev/null"));
  expect(await driverAt(second.data).list()).toEqual([]);

  await first.destroy();
  await waitFor("the last reply", () => world.slack.replies(mention).length === 2);
  expect(world.slack.replies(mention)).toEqual(["Half done.", expect.stringMatching(/^All done/)]);
  expect(await repository.git("log", "--format=%s", "main..work")).toBe("Two\nOne");
  expect(repository.pulls).toHaveLength(1);
  const results = await world.events({ code: `${projectId}-1` }, "tool_result");
  const [made, cutOff, carriedOn] = results.map(({ content }) => content.map(({ text }) => text).join("\n"));
  expect(cutOff).toMatch(/unknown[\s\S]*This is a new machine/);
  // The second host got the first one's snapshot, with its deletion, and did not build its own.
  expect(carriedOn).toContain(/^\S{12}$/m.exec(made)[0]);
  expect(carriedOn).toMatch(/attached-words.*jq: not found/s);
  expect(readdirSync(join(second.data, "layers"))).toHaveLength(1);
  expect(world.model.refusals).toEqual([]);
});
