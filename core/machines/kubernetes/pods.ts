import { setTimeout as delay } from "node:timers/promises";
import type { V1Pod } from "@kubernetes/client-node";
import { describeError, Refusal } from "../../errors.ts";
import type { Openings } from "../containers/firewall.ts";
import type { DriverSettings } from "../containers/settings.ts";
import type { MachineSpec } from "../driver.ts";
import { ask, type Cluster, CONFLICT, NOT_FOUND } from "./cluster.ts";
import { claimManifest, objectName, podManifest } from "./manifests.ts";
import { applyPolicy } from "./network-policy.ts";
import { describeWait, podStage, type Stage } from "./pod-stage.ts";

/** Long enough for a cluster to add a node, pull the image and attach the volume. */
const TIMEOUT_MS = 10 * 60_000;
/** A pod's status lags behind its containers, so a step that fails is tried again after a pause. */
const MAX_FAILURES = 4;
const FAILURE_PAUSE_MS = 1000;

/** Ticks quickly at first, then more slowly, until the time is up. Each tick gives the time waited so far. */
async function* ticks(): AsyncGenerator<number> {
  for (let waitedMs = 0; waitedMs < TIMEOUT_MS; ) {
    yield waitedMs;
    const pauseMs = Math.min(2000, 100 + waitedMs / 25);
    await delay(pauseMs);
    waitedMs += pauseMs;
  }
}

async function deleteAndWait(
  name: string,
  remove: () => Promise<unknown>,
  read: () => Promise<V1Pod | { metadata?: V1Pod["metadata"] }>,
): Promise<void> {
  if (!(await ask(remove(), NOT_FOUND))) return;
  // One that is not being deleted is a successor of the same name.
  for await (const _ of ticks()) if (!(await ask(read(), NOT_FOUND))?.metadata?.deletionTimestamp) return;
  throw new Error(`Kubernetes has not finished deleting ${name}`);
}

export function deletePod({ core, namespace }: Cluster, id: string, uid?: string): Promise<void> {
  const pod = { namespace, name: objectName(id) };
  return deleteAndWait(
    `the pod ${pod.name}`,
    () => core.deleteNamespacedPod({ ...pod, body: { preconditions: { uid } } }),
    () => core.readNamespacedPod(pod),
  );
}

export function deleteClaim({ core, namespace }: Cluster, id: string): Promise<void> {
  const claim = { namespace, name: objectName(id) };
  return deleteAndWait(
    `the claim ${claim.name}`,
    () => core.deleteNamespacedPersistentVolumeClaim(claim),
    () => core.readNamespacedPersistentVolumeClaim(claim),
  );
}

/** The policy comes first, and each time, so that no pod ever runs without it. */
export async function createPod(
  cluster: Cluster,
  spec: MachineSpec,
  settings: DriverSettings,
  openings: Openings,
): Promise<void> {
  const { core, namespace } = cluster;
  await applyPolicy(cluster, openings);
  await ask(core.createNamespacedPersistentVolumeClaim({ namespace, body: claimManifest(spec, settings) }), CONFLICT);
  await ask(core.createNamespacedPod({ namespace, body: podManifest(spec, settings) }), CONFLICT);
}

/** What to do at each stage. The step that answers true is the last. */
export type Steps = Partial<Record<Stage, (pod: V1Pod | undefined) => Promise<unknown>>>;

/** Follows a machine's pod through its stages, and replaces one that has ended. */
export async function followPod(
  cluster: Cluster,
  { id, onWait }: Pick<MachineSpec, "id" | "onWait">,
  steps: Steps,
): Promise<void> {
  let cause = "";
  let [told, unplaced]: (string | undefined)[] = [];
  let failures = 0;
  let done = "";
  for await (const waitedMs of ticks()) {
    try {
      const pod = await ask(
        cluster.core.readNamespacedPod({ namespace: cluster.namespace, name: objectName(id) }),
        NOT_FOUND,
      );
      unplaced = describeWait(pod, waitedMs);
      if (unplaced && !told) onWait?.(unplaced);
      told ??= unplaced;
      const found = podStage(pod);
      cause = found.cause;
      if (found.stage === "broken") break;
      if (found.stage === "ended") {
        await deletePod(cluster, id, pod?.metadata?.uid);
        if (++failures >= MAX_FAILURES) break;
      }
      const step = `${found.stage} ${pod?.metadata?.uid}`;
      if (pod && step === done) continue;
      if ((await steps[found.stage]?.(pod)) === true) return;
      done = step;
    } catch (error) {
      cause = describeError(error);
      if (++failures >= MAX_FAILURES) break;
      await delay(FAILURE_PAUSE_MS);
    }
  }
  const failure = `The machine did not start: ${cause}`;
  throw unplaced ? new Refusal("CONFLICT", failure) : new Error(failure);
}
