import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { waitFor } from "../../apps/demo/wait-for.ts";
import { runProgram } from "../../core/run-program.ts";
import { openDriver, startOne } from "./engine.ts";

const [HOST, RESOLVER, MIRROR] = ["198.51.100.1", "10.0.2.3", "10.9.0.5"];
const OPEN = {
  "a public address": "203.0.113.10",
  "a range that the operator allows": "10.77.0.9",
  "the host's package mirror": `${MIRROR}:4873`,
  "the host's DNS server": `${RESOLVER}:53`,
};
const CLOSED = {
  "10/8": "10.1.2.3",
  "172.16/12": "172.31.5.5",
  "192.168/16": "192.168.7.7",
  "100.64/10": "100.64.7.7",
  "a link-local address": "169.254.7.7",
  "the host's own public address": HOST,
  "the mirror's host on another port": MIRROR,
  "the DNS server on another port": RESOLVER,
  "port 53 of another private address": "10.1.2.3:53",
  "a private address, written as IPv6": "[::ffff:10.1.2.3]",
};

const ip = (...commands) => runProgram(["ip", "-batch", "-"], { input: `${commands.join("\n")}\n` });
const reach = (address, curl = "curl") => `${curl} -sg --max-time 3 'http://${address}' || echo closed`;

test("a machine installs from the host's package mirror, by name", async () => {
  const driver = await openDriver();
  const { sh } = await startOne(driver);
  expect(await sh("sudo apt-get update -qq && sudo apt-get install -yqq hello >/dev/null 2>&1; hello")).toBe(
    "Hello, world!",
  );
});

// With the uplink down, every address here is a server of this process's own.
describe("in a network with no way out", () => {
  const resources = new AsyncDisposableStack();
  let [driver, sh, spec] = [];

  beforeAll(async () => {
    // The namespace has an /etc of its own.
    writeFileSync("/etc/pip.conf", `index-url = http://${MIRROR}:4873/\n`);
    resources.defer(() => rmSync("/etc/pip.conf"));
    driver = await openDriver({ ROUSE_ALLOWED_RANGES: "10.77.0.0/16" });
    const addresses = new Set(Object.values({ ...OPEN, ...CLOSED }).map((target) => /\d+(\.\d+){3}/.exec(target)[0]));
    addresses.delete(HOST);
    const changes = (verb) => [
      `address ${verb} ${HOST}/32 dev lo`,
      ...[...addresses].map((address) => `route ${verb} local ${address} dev lo`),
    ];
    await ip("link set tap0 down", ...changes("add"));
    resources.defer(() => ip(...changes("delete"), "link set tap0 up", "route add default via 10.0.2.2"));
    for (const port of [53, 80, 4873]) {
      await once(resources.use(createServer((_request, response) => response.end("here")).listen(port)), "listening");
    }
    ({ sh, spec } = await startOne(driver, {}, (remove) => resources.defer(remove)));
  });
  afterAll(() => resources.disposeAsync());

  test.each(Object.entries(OPEN))("a machine reaches %s", async (_what, address) => {
    expect(await sh(reach(address))).toBe("here");
  });

  test.each(Object.entries(CLOSED))("a machine does not reach %s, though its host does", async (_what, address) => {
    expect(await runProgram(["sh", "-c", reach(address)])).toBe("here");
    expect(await sh(`${reach(address)}; ${reach(address, "sudo curl --interface eth0")}`)).toBe("closed\nclosed");
  });

  test("nothing connects to a machine, from its host or from another machine that may reach its range", async () => {
    const address = await sh("socat TCP-LISTEN:80,fork EXEC:'echo inside' &>/dev/null & hostname -I | cut -d' ' -f1");
    await waitFor("the server", async () => (await sh("socat -u TCP:127.0.0.1:80 -")) === "inside");
    const knock = `timeout 2 bash -c 'cat </dev/tcp/${address}/80' 2>/dev/null || echo closed`;
    const neighbor = await startOne(await openDriver({ ROUSE_ALLOWED_RANGES: `${address}/32` }));
    expect([await neighbor.sh(knock), await runProgram(["sh", "-c", knock])]).toEqual(["closed", "closed\n"]);
  });

  test("root cannot lift the firewall, at once or by what it leaves for the next waking", async () => {
    const target = CLOSED["port 53 of another private address"];
    await sh("sudo nft flush ruleset; echo nameserver 10.1.2.3 | sudo tee -a /etc/resolv.conf");
    await driver.start(spec);
    expect(await sh(reach(target))).toBe("closed");
    await driver.sleep(spec.id);
    await driver.start(spec);
    expect(await sh(`${reach(target)}; ${reach(OPEN["a public address"])}`)).toBe("closed\nhere");
  });
});
