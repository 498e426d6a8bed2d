import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import ipaddr from "ipaddr.js";
import { Refusal } from "../errors.ts";
import type { Hub } from "../hub.ts";
import { closedRanges } from "../machines/closed-addresses.ts";

export type Guarded = { config: Pick<Hub["config"], "ROUSE_ALLOWED_RANGES"> };

// git's short form of an ssh address: [user@]host:path.
const SCP_LIKE = /^(?:[^/]+@)?(\[[^\]/]+\]|[^/:@]+):(?!\/\/)/;

export function isOpenAddress(text: string, allowedRanges: string[]): boolean {
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv4) {
    const within = (range: string) => address.match(ipaddr.IPv4.parseCIDR(range));
    return allowedRanges.some(within) || !closedRanges().some(within);
  }
  const own = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  // The ranges that carry an IPv4 address inside (NAT64, 6to4, Teredo) are not "unicast" either.
  return address.range() === "unicast" && !own.some((mine) => mine.address === address.toRFC5952String());
}

/** The addresses of a host that a machine could reach too. Connect to these: a second look-up may answer otherwise. */
export async function resolveOpenHost(hub: Guarded, host: string): Promise<LookupAddress[]> {
  const found = await lookup(host.replace(/^\[|\]$/g, ""), { all: true }).catch((error: NodeJS.ErrnoException) => {
    throw error.code === "ENOTFOUND" ? new Refusal("NOT_FOUND", `There is no host named ${host}.`) : error;
  });
  const open = found.filter(({ address }) => isOpenAddress(address, hub.config.ROUSE_ALLOWED_RANGES));
  if (open.length > 0) return open;
  throw new Refusal(
    "FORBIDDEN",
    `${host} is a private or local address, which Rouse keeps closed. An operator can open it by adding its IPv4 range to ROUSE_ALLOWED_RANGES.`,
  );
}

/** Checks a URL, or git's `user@host:path`, that a user supplied. Resolves to the open addresses of its host. */
export async function requireOpenAddress(hub: Guarded, url: string): Promise<string[]> {
  // Programs disagree on which host a URL with a backslash or white space names.
  const host = /[\\\s]/.test(url) ? undefined : (SCP_LIKE.exec(url)?.[1] ?? URL.parse(url)?.hostname);
  if (!host) throw new Refusal("BAD_REQUEST", "That is not a network address, such as https://example.com/path.");
  return (await resolveOpenHost(hub, host)).map(({ address }) => address);
}
