import { lookup } from "node:dns/promises";
import { glob, readFile } from "node:fs/promises";
import { homedir, networkInterfaces } from "node:os";

const PRIVATE_RANGES = [
  "0.0.0.0/8",
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "168.63.129.16/32", // Azure's host agent has a public address.
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.0.0.0/24",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "224.0.0.0/3",
];

const MIRROR_SETTINGS = [
  "/etc/apt/sources.list",
  "/etc/apt/sources.list.d/*.{list,sources}",
  "/etc/pip.conf",
  `${homedir()}/{.npmrc,.condarc,.config/pip/pip.conf}`,
];

export interface Endpoint {
  address: string;
  port: number;
}

/** Private and link-local ranges, and this host under every address it has. */
export function closedRanges(): string[] {
  const own = Object.values(networkInterfaces())
    .flatMap((addresses) => addresses ?? [])
    .filter(({ family }) => family === "IPv4");
  return [...PRIVATE_RANGES, ...new Set(own.map(({ address }) => `${address}/32`))];
}

/** The package mirrors that the host's own package managers are set to use. */
export async function findPackageMirrors(patterns = MIRROR_SETTINGS): Promise<Endpoint[]> {
  const files = await Array.fromAsync(glob(patterns));
  const settings = await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")));
  const urls = settings.flatMap((text) => text.replace(/^\s*[#;].*/gm, "").match(/https?:\/\/[^\s"']+/g) ?? []);
  const origins = new Set(urls.flatMap((url) => URL.parse(url)?.origin ?? []));
  const endpoints = [...origins].map(async (origin) => {
    const { hostname, port, protocol } = new URL(origin);
    const found = await lookup(hostname, { all: true, family: 4 }).catch(() => []);
    return found.map(({ address }) => ({ address, port: Number(port) || (protocol === "https:" ? 443 : 80) }));
  });
  return (await Promise.all(endpoints)).flat();
}
