import type { V1Pod } from "@kubernetes/client-node";
import { SECOND_MS } from "../../clock.ts";

/** What a machine's pod needs next. `preparing`: its helper container runs. `broken`: waiting will not help. */
export type Stage = "absent" | "waiting" | "preparing" | "running" | "ended" | "broken";

const HOPELESS = /^(InvalidImageName|ErrImageNeverPull|ImagePullBackOff|CreateContainerConfigError)$/;

export function podStage(pod: V1Pod | undefined): { stage: Stage; cause: string } {
  const [helper, machine] = [pod?.status?.initContainerStatuses, pod?.status?.containerStatuses].map(
    (all) => all?.[0]?.state,
  );
  const ending = machine?.terminated ?? (helper?.terminated?.exitCode ? helper.terminated : undefined);
  const waiting = helper?.waiting ?? machine?.waiting;
  const table: [applies: unknown, stage: Stage][] = [
    [!pod, "absent"],
    [pod?.metadata?.deletionTimestamp, "waiting"],
    [ending || ["Failed", "Succeeded"].includes(pod?.status?.phase ?? ""), "ended"],
    [machine?.running, "running"],
    [helper?.running, "preparing"],
    [HOPELESS.test(waiting?.reason ?? ""), "broken"],
  ];
  const unmet = pod?.status?.conditions?.find(({ status, message }) => status === "False" && message);
  const cause = pod?.status?.message ?? ending?.message ?? ending?.reason ?? waiting?.message ?? unmet?.message;
  return { stage: table.find(([applies]) => applies)?.[1] ?? "waiting", cause: cause ?? "no answer in time" };
}

/** A new pod has no node for a moment while its volume is made. */
const USUAL_WAIT_MS = 10 * SECOND_MS;

/** What to tell a person whose machine the scheduler has found no node for. */
export function describeWait(pod: V1Pod | undefined, waitedMs: number): string | undefined {
  const unplaced = pod?.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  if (!unplaced || waitedMs < USUAL_WAIT_MS) return undefined;
  return `The machine is waiting for room in the cluster. Kubernetes says: ${unplaced.message ?? unplaced.reason}`;
}
