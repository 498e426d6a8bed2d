import { closedRanges, type Endpoint } from "../closed-addresses.ts";

// slirp4netns's stand-in for the host's DNS servers.
const RESOLVER = "10.0.2.3";
// By number: the names need /etc/protocols, which a minimal host lacks.
const [TCP, UDP] = [6, 17];

/** Input for `ip -batch`. The machine's own addresses match the kernel's local rule before any of these. */
export function networkRules(allowedRanges: string[], mirrors: Endpoint[]): string {
  const open = new Set([
    `${RESOLVER} ipproto ${UDP} dport 53`,
    `${RESOLVER} ipproto ${TCP} dport 53`,
    ...mirrors.map(({ address, port }) => `${address} ipproto ${TCP} dport ${port}`),
    ...allowedRanges,
  ]);
  return [
    ...[...open].map((destination) => `rule add priority 10 to ${destination} lookup main\n`),
    // Adding the default route looks its gateway up; the gateway's own address stays closed by --disable-host-loopback.
    "rule add priority 10 to 10.0.2.2 lookup main\n",
    ...closedRanges().map((range) => `rule add priority 20 to ${range} prohibit\n`),
  ].join("");
}
