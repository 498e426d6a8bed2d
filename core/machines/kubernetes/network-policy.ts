import type { V1NetworkPolicy } from "@kubernetes/client-node";
import { closedRanges } from "../closed-addresses.ts";
import type { Openings } from "../containers/firewall.ts";
import { ask, type Cluster, CONFLICT, NOT_FOUND } from "./cluster.ts";
import { MACHINE_LABEL } from "./manifests.ts";

const POLICY_NAME = "rouse-machines";

/** Nothing comes in. DNS goes anywhere, since clusters keep their resolvers in many places. */
function policyManifest({ allowedRanges, mirrors }: Openings): V1NetworkPolicy {
  return {
    metadata: { name: POLICY_NAME },
    spec: {
      podSelector: { matchExpressions: [{ key: MACHINE_LABEL, operator: "Exists" }] },
      policyTypes: ["Ingress", "Egress"],
      egress: [
        { ports: ["UDP", "TCP"].map((protocol) => ({ protocol, port: 53 })) },
        { to: [{ ipBlock: { cidr: "0.0.0.0/0", except: closedRanges() } }] },
        ...allowedRanges.map((cidr) => ({ to: [{ ipBlock: { cidr } }] })),
        ...mirrors.map(({ address, port }) => ({
          to: [{ ipBlock: { cidr: `${address}/32` } }],
          ports: [{ protocol: "TCP", port }],
        })),
      ],
    },
  };
}

export async function applyPolicy({ networking, namespace }: Cluster, openings: Openings): Promise<void> {
  const policy = { namespace, name: POLICY_NAME, body: policyManifest(openings) };
  if (!(await ask(networking.replaceNamespacedNetworkPolicy(policy), NOT_FOUND)))
    await ask(networking.createNamespacedNetworkPolicy(policy), CONFLICT);
}
