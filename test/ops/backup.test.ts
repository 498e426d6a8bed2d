import { randomBytes } from "node:crypto";
import { existsSync, globSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { livePid } from "../../apps/cli/services/daemon.ts";
import { connectOnce, openStorage } from "../../apps/cli/services/storage.ts";
import { openStores } from "../../apps/cli/services/stores.ts";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { packageRoot } from "../../bin/places.mjs";
import { copyEach } from "../../core/backup/copy-each.ts";
import { listSealedPlaces } from "../../core/backup/sealed-values.ts";
import { writeBackup } from "../../core/backup/write-backup.ts";
import { readConfig } from "../../core/config.ts";
import { runProgram } from "../../core/run-program.ts";
import { runRouse } from "../support/hub-process.ts";
import { useWorld } from "../support/world.ts";
import { checkpointOf, shareStores, shellThread, wipeHost } from "./hosts-support.ts";

const world = useWorld({ env: { ROUSE_ALLOWED_RANGES: "127.0.0.0/8" } });
const rouse = (args, changes = {}) => runRouse(args, { ...world.env, ...changes });
const newKey = () => randomBytes(32).toString("hex");
const keptKey = (data) => readFileSync(join(data, "secret-key"), "utf8").trim();

async function threadWithSecret() {
  const project = await world.project();
  await world.call("variables.set", { projectId: project.key, name: "DEPLOY_KEY", value: "twelve-bytes" });
  const thread = await shellThread(world, project);
  await thread.sh("echo unpushed >edit.txt");
  await checkpointOf(world, thread);
  return thread;
}
const SHOW_WORK = "cat edit.txt; printenv DEPLOY_KEY | wc -c";

test("every encrypted value is stored where rotation looks", async () => {
  const places = await listSealedPlaces(world.hub.db.$client);
  const known = places.map(
    ({ column, field }) => field ?? column.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
  );
  const calls = globSync("{apps,core}/**/*.ts", { cwd: packageRoot })
    .filter((path) => !["core/secrets/cipher.ts", "core/backup/rotate-key.ts"].includes(path))
    .flatMap((path) => readFileSync(join(packageRoot, path), "utf8").match(/^.*\.encrypt\(/gm) ?? []);
  expect(calls.length).toBeGreaterThan(4);
  expect(calls.filter((line) => !known.includes(/\bsealed\w*/.exec(line)?.[0]))).toEqual([]);
});

test("a backup of a running hub comes back whole in another data folder", async () => {
  const thread = await threadWithSecret();
  const base64 = randomBytes(100).toString("base64");
  const { id: attachmentId } = await world.call("attachments.upload", { name: "noise.bin", base64 });
  const events = await world.events(thread);
  const file = join(world.folder, "a backup.tar.gz");
  expect(await rouse(["backup", file])).toMatchObject({ code: 0, stderr: "" });
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect((await rouse(["restore", file, "--replace"])).stderr).toContain("A hub is using this database");

  const ROUSE_DATA = join(world.folder, "restored");
  const cutOff = join(world.folder, "cut-off");
  writeFileSync(cutOff, readFileSync(file).subarray(0, -100));
  expect((await rouse(["restore", cutOff], { ROUSE_DATA })).stderr).toContain("cannot be read as a backup");
  expect((await rouse(["restore", file], { ROUSE_DATA, ROUSE_SECRET_KEY: newKey() })).stderr).toContain(
    "Set ROUSE_SECRET_KEY",
  );
  expect(await rouse(["restore", file], { ROUSE_DATA })).toMatchObject({ code: 0, stderr: "" });
  expect((await rouse(["restore", file], { ROUSE_DATA })).stderr).toContain("--replace");

  onTestFinished(() => world.restart().then(() => wipeHost(ROUSE_DATA)));
  await world.restart({ ROUSE_DATA });
  expect(await world.events(thread)).toEqual(events);
  expect((await world.call("attachments.download", { attachmentId })).base64).toBe(base64);
  expect(await thread.sh(SHOW_WORK)).toMatch(/unpushed\n13\n[\s\S]*new machine/);
});

test("a database named by its URL is backed up too, and --replace goes back to that moment", async () => {
  const file = join(world.folder, "by-url.tar.gz");
  const thread = await threadWithSecret();
  expect(await rouse(["backup", file, "--no-secrets"], await shareStores(world.env.ROUSE_DATA))).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("does not hold the secret key"),
  });
  const later = await world.project();
  await thread.sh("echo undone");
  await thread.sh("true");
  const fenceOf = async () =>
    (await world.hub.db.$client`select fence from threads where code = ${thread.code}`)[0].fence;
  const fence = await fenceOf();
  await world.running.stop();
  const restored = await rouse(["restore", file, "--replace"]);
  await world.start();
  expect(restored).toMatchObject({ code: 0, stderr: "" });
  expect(existsSync(/is in (.*)/.exec(restored.stdout)[1])).toBe(true);
  expect((await world.call("projects.list")).projects.map(({ key }) => key)).not.toContain(later.key);
  expect(await fenceOf()).toBeGreaterThan(fence);
  expect(await thread.sh("echo afresh")).toContain("afresh");
});

test("a backup takes a checkpoint that is replaced meanwhile, and clears up after one that was cut off", async () => {
  const thread = await threadWithSecret();
  const data = world.env.ROUSE_DATA;
  const [cutOff, file] = [join(data, ".backup-cut-off"), join(world.folder, "busy.tar.gz")];
  mkdirSync(cutOff);
  await using resources = new AsyncDisposableStack();
  const storage = await openStorage(readConfig(world.env), data, resources);
  const { objects } = world.hub;
  const keyOf = async () => (await checkpointOf(world, thread)).object_key;
  const first = await keyOf();
  async function get(key) {
    if (key !== first) return objects.get(key);
    await thread.sh("echo more >>edit.txt");
    await waitFor("the old checkpoint to go", () => !existsSync(join(data, "objects", first)));
  }
  const { missing } = await writeBackup(storage, file, { kept: {} }, { ...objects, get });
  expect([missing.size, existsSync(cutOff)]).toEqual([0, false]);
  expect(await runProgram(["tar", "--list", "--file", file])).toContain(await keyOf());
});

test("when one object cannot be copied, the others end or never begin before that is reported", async () => {
  const keys = Array.from({ length: 100 }, (_, index) => String(index));
  const [begun, ended] = [[], []];
  const copying = copyEach(keys, async (key) => {
    if (key === "0") throw new Error("The disk is full");
    begun.push(key);
    await setImmediate();
    ended.push(key);
  });
  await expect(copying).rejects.toThrow("The disk is full");
  expect([ended, begun.includes("99")]).toEqual([begun, false]);
});

test("after the key is rotated every secret opens with the new one, and a wrong old key changes nothing", async () => {
  const thread = await threadWithSecret();
  const repositories = [{ name: "acme/plain", url: "http://name:remote-password@127.0.0.1:9/plain.git" }];
  await world.call("projects.create", { key: "PLAIN", repositories });
  const oldKey = keptKey(world.env.ROUSE_DATA);
  expect((await rouse(["rotate-key"])).stderr).toContain("A hub is using this database");
  await world.running.stop();
  const wrong = await rouse(["rotate-key"], { ROUSE_SECRET_KEY: newKey(), ROUSE_NEW_SECRET_KEY: newKey() });
  const rotated = await rouse(["rotate-key"]);
  await world.start();

  expect(wrong.stderr).toContain("Nothing has been changed");
  expect(rotated).toMatchObject({ code: 0, stderr: "" });
  expect(keptKey(world.env.ROUSE_DATA)).not.toBe(oldKey);
  const { cipher, db } = world.hub;
  const [plain] =
    await db.$client`select repositories -> 0 ->> 'sealedCredentials' as sealed from projects where key = 'PLAIN'`;
  expect(cipher.decrypt(plain.sealed)).toBe("name:remote-password");
  await world.hub.machines.remove(
    (await db.$client`select machine_id from threads where code = ${thread.code}`)[0].machine_id,
  );
  expect(await thread.sh(SHOW_WORK)).toMatch(/unpushed\n13\n[\s\S]*new machine/);
});

test.each([
  ["postgres", "postgres/data/postmaster.pid"],
  ["redis-server", "redis/pid"],
])("the private %s is started again if it dies", async (program, file) => {
  const pidOf = () => livePid(join(world.env.ROUSE_DATA, file), program);
  const killed = pidOf();
  process.kill(killed, "SIGKILL");
  await waitFor("a new server", () => ![undefined, killed].includes(pidOf()));
  await waitFor("readiness", async () => (await fetch(`${world.url}/readyz`)).ok);
  expect((await world.run(await world.project(), ["Done."])).status).toBe("idle");
});

test("the private database is backed up before a migration, and not otherwise", async () => {
  const [config, data] = [readConfig(world.env), world.env.ROUSE_DATA];
  const copies = () => globSync("backups/*-before-migration.tar.gz", { cwd: data });
  expect(copies()).toEqual([]);
  const sql = connectOnce(config, data);
  await sql`update drizzle.__drizzle_migrations set created_at = created_at - 1`.finally(() => sql.end());
  await using _stores = await openStores(config, data);
  expect(copies()).toHaveLength(1);
  expect(readdirSync(data).filter((name) => name.startsWith(".backup"))).toEqual([]);
});
