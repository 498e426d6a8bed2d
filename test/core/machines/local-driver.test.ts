import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { waitFor } from "../../../apps/demo/wait-for.ts";
import { cacheDirectory } from "../../../bin/places.mjs";
import { isRootless, removeOwnedTree } from "../../../core/machines/local/identity.ts";
import { createLocalDriver } from "../../../core/machines/local/local-driver.ts";
import { networkRules } from "../../../core/machines/local/network-rules.ts";
import { programEnvironment, runProgram } from "../../../core/run-program.ts";
import { peek } from "../../support/spine.ts";
import { describeDriver } from "./conformance.ts";

const dataDirectory = mkdtempSync(join(tmpdir(), "rouse-"));
const options = { dataDirectory, cacheDirectory: cacheDirectory(process.env), allowedRanges: [] };
afterAll(() => removeOwnedTree(dataDirectory));

describeDriver("local", () => createLocalDriver(options), { hasLimits: !isRootless });

async function startOne() {
  const driver = createLocalDriver(options);
  const spec = { id: randomUUID(), cpus: 1, memoryBytes: 2 ** 28 };
  onTestFinished(() => driver.remove(spec.id));
  await driver.start(spec);
  return { driver, spec, sh: (script) => peek(driver, spec.id, script) };
}

test("root in a machine is neither the host's root nor the hub's user", async () => {
  const { spec } = await startOne();
  const status = readFileSync(`/proc/${initPid(spec)}/status`, "utf8");
  expect([0, process.getuid()]).not.toContain(Number(/^Uid:\s+(\d+)/m.exec(status)[1]));
});

test("a link in place of a machine's socket is not followed", async () => {
  const { driver, spec, sh } = await startOne();
  const path = join(dataDirectory, "own.sock");
  await using server = createServer((socket) => socket.end()).listen(path);
  await once(server, "listening");
  await sh(`sudo ln -sf ${path} /run/rouse/shell/socket`);
  (await driver.openShell(spec.id)).destroy();
  await expect(driver.openShell(spec.id)).rejects.toThrow(/replaced/);
});

function initPid({ id }) {
  return JSON.parse(readFileSync(join(dataDirectory, "machines", id, "runc", id, "state.json"), "utf8"))
    .init_process_pid;
}

test("a machine whose supervisor was killed comes back with its files and its network", async () => {
  const { driver, spec, sh } = await startOne();
  await sh("echo kept >~/note");
  const stat = (pid) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const [, runtime] = stat(initPid(spec));
  process.kill(-stat(runtime)[2], "SIGKILL");
  await waitFor("the network to go", async () => (await sh("grep -c tap0 /proc/net/dev")) !== "1");
  await driver.start(spec);
  expect(await sh("cat ~/note; grep -c tap0 /proc/net/dev")).toBe("kept\n1");
});

// An ordinary user cannot start a driver inside a further namespace.
describe.skipIf(isRootless)("in a network of the test's own, a machine", () => {
  let reached = null;
  beforeAll(async () => {
    const scene = [process.execPath, join(import.meta.dirname, "own-network.ts"), JSON.stringify(options)];
    const env = { ...programEnvironment, HOME: dataDirectory };
    reached = JSON.parse(await runProgram(["unshare", "--net", "--mount", ...scene], { env }));
  });

  test.each([
    "a public address",
    "a public name, through the host's private DNS server",
    "a range that the operator allows",
    "the host's package mirror",
  ])("reaches %s", (what) => expect(reached[what]).toEqual({ fromHost: true, fromMachine: true }));

  test.each([
    "10/8",
    "172.16/12",
    "192.168/16",
    "100.64/10",
    "a link-local address",
    "the host's own public address",
    "the host's loopback, by the gateway's address",
    "the mirror's host on another port",
    "the DNS server on another port",
    "a public name for a private address",
    "a private address, as root",
    "a private address, from a socket bound to the device",
    "a private address, written as IPv6",
  ])("does not reach %s", (what) => expect(reached[what]).toEqual({ fromHost: true, fromMachine: false }));
});

test("the network's rules name no protocol, since a host may lack /etc/protocols", () => {
  const rules = networkRules([], [{ address: "192.0.2.1", port: 443 }]);
  expect(rules.match(/(?<=ipproto )\S+/g)).toEqual(["17", "6", "6"]);
});
