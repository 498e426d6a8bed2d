import { closedRanges, type Endpoint, findPackageMirrors } from "../closed-addresses.ts";
import type { DriverSettings } from "./settings.ts";

export interface Openings {
  allowedRanges: string[];
  mirrors: Endpoint[];
}

export async function findOpenings(settings: DriverSettings): Promise<Openings> {
  return { allowedRanges: settings.ROUSE_ALLOWED_RANGES, mirrors: await findPackageMirrors() };
}

/**
 * Closes a network namespace, from a helper container that shares it with the machine. It does so once, before the
 * machine starts: the two share resolv.conf, which the machine can write to.
 */
export function firewallScript({ allowedRanges, mirrors }: Openings): string {
  const open = [
    ...mirrors.map(({ address, port }) => `ip daddr ${address} tcp dport ${port} accept`),
    ...allowedRanges.map((range) => `ip daddr ${range} accept`),
  ];
  return `set -e
exec 9>>/run/firewall; flock 9
[[ -s /run/firewall ]] && exit
resolvers=$(sed -nE 's/^nameserver\\s+([0-9.]+).*/ip daddr \\1 meta l4proto { tcp, udp } th dport 53 accept/p' /etc/resolv.conf)
nft --file - <<END
table inet rouse {
  chain output {
    type filter hook output priority 0; policy accept;
    oifname lo accept
    $resolvers
    ${open.join("\n")}
    ${closedRanges()
      .map((range) => `ip daddr ${range} reject`)
      .join("\n")}
    meta nfproto ipv6 reject
  }
  chain input {
    type filter hook input priority 0; policy accept;
    iifname lo accept
    ct state new drop
  }
}
END
echo closed >&9`;
}
