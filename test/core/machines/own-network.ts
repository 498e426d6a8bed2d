// Run under `unshare --net --mount`. The namespace has no way out: every address below is this process's own server.
import { randomUUID } from "node:crypto";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { homedir, networkInterfaces } from "node:os";
import { createLocalDriver } from "../../../core/machines/local/local-driver.ts";
import { runScript } from "../../../core/machines/shell.ts";
import { runProgram } from "../../../core/run-program.ts";

if (Object.keys(networkInterfaces()).length > 0) throw new Error("This must run in a new network namespace");

const [HOST, DNS, MIRROR] = ["198.51.100.1", "10.9.0.53", "10.9.0.5"];
const NAMES = { public: "203.0.113.10", inward: "10.1.2.3", mirror: MIRROR };
const TARGETS = {
  "a public address": { url: NAMES.public },
  "a public name, through the host's private DNS server": { url: "public.test" },
  "a range that the operator allows": { url: "10.77.0.9" },
  "the host's package mirror": { url: "mirror.test:4873" },
  "10/8": { url: "10.1.2.3" },
  "172.16/12": { url: "172.31.5.5" },
  "192.168/16": { url: "192.168.7.7" },
  "100.64/10": { url: "100.64.7.7" },
  "a link-local address": { url: "169.254.7.7" },
  "the host's own public address": { url: HOST },
  "the host's loopback, by the gateway's address": { url: "10.0.2.2", onHost: "127.0.0.1" },
  "the mirror's host on another port": { url: MIRROR },
  "the DNS server on another port": { url: "10.0.2.3", onHost: DNS },
  "a public name for a private address": { url: "inward.test" },
  "a private address, as root": { url: "10.1.2.3", curl: "sudo curl" },
  "a private address, from a socket bound to the device": { url: "10.1.2.3", curl: "curl --interface tap0" },
  "a private address, written as IPv6": { url: "[::ffff:10.1.2.3]" },
};

// A local route answers for an address without making it one of the host's.
const others = [DNS, MIRROR, ...Object.values(TARGETS).map(({ url }) => url)].filter(
  (address) => /^[\d.]+$/.test(address) && address !== HOST,
);
const routes = [...new Set(others)].map((address) => `route add local ${address} dev lo\n`);
await runProgram(["ip", "-batch", "-"], { input: `link set lo up\naddress add ${HOST}/32 dev lo\n${routes.join("")}` });
writeFileSync(`${homedir()}/.npmrc`, "registry=http://mirror.test:4873/\n");
writeFileSync(`${homedir()}/resolv.conf`, `nameserver ${DNS}\n`);
await runProgram(["mount", "--no-mtab", "--bind", `${homedir()}/resolv.conf`, "/etc/resolv.conf"]);

const resolver = createSocket("udp4", (query, from) => {
  const endOfName = query.indexOf(0, 12) + 1;
  const address = query.readUInt16BE(endOfName) === 1 && NAMES[query.toString("latin1", 13, 13 + query[12])];
  const header = [query[0], query[1], 0x81, 0x80, 0, 1, 0, address ? 1 : 0, 0, 0, 0, 0];
  const record = address ? [0xc0, 12, 0, 1, 0, 1, 0, 0, 0, 9, 0, 4, ...address.split(".").map(Number)] : [];
  resolver.send(Buffer.from([...header, ...query.subarray(12, endOfName + 4), ...record]), from.port, from.address);
}).bind(53, DNS);
const servers = [80, 4873].map((port) => createServer((_request, response) => response.end("here")).listen(port));
await Promise.all([resolver, ...servers].map((server) => once(server, "listening")));

const driver = createLocalDriver({ ...JSON.parse(process.argv[2]), allowedRanges: ["10.77.0.0/16"] });
const id = randomUUID();
try {
  await driver.start({ id, cpus: 1, memoryBytes: 2 ** 28 });
  const tries = Object.entries(TARGETS).map(async ([what, { url, onHost = url, curl = "curl" }]) => {
    const { output } = await runScript(() => driver.openShell(id), `${curl} -sg --max-time 4 'http://${url}'`);
    const fromHost = await fetch(`http://${onHost}`).then((response) => response.ok);
    return [what, { fromHost, fromMachine: output.toString() === "here" }];
  });
  console.log(JSON.stringify(Object.fromEntries(await Promise.all(tries))));
} finally {
  await driver.remove(id);
}
process.exit();
