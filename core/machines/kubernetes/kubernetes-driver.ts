import { createConnections } from "../containers/connections.ts";
import type { DriverPlaces } from "../containers/driver-kind.ts";
import { findOpenings, firewallScript } from "../containers/firewall.ts";
import { furnish } from "../containers/furnish.ts";
import type { DriverSettings } from "../containers/settings.ts";
import { createStoredLayers } from "../containers/stored-layers.ts";
import type { MachineDriver, MachineSpec } from "../driver.ts";
import { scriptOutput } from "../shell.ts";
import { ask, type Cluster } from "./cluster.ts";
import { fillDisk, packDisk } from "./disk.ts";
import { execShell } from "./exec.ts";
import { GO_AHEAD, HELPER, MACHINE, MACHINE_LABEL, objectName, PACKAGES_ANNOTATION } from "./manifests.ts";
import { createPod, deleteClaim, deletePod, followPod } from "./pods.ts";

/** For a pod whose machine container never starts. */
const TOKEN_SIZE = { cpus: 0.1, memoryBytes: 2 ** 26 };

/** A machine is a volume claim, and a pod while it is awake. Layers are in the object store, for any worker to use. */
export function createKubernetesDriver(
  cluster: Cluster,
  settings: DriverSettings,
  places: DriverPlaces,
): MachineDriver {
  const layers = createStoredLayers(places.objects);
  const openings = findOpenings(settings);
  const openShell = (id: string) => execShell(cluster, objectName(id), MACHINE);
  const { drop: dropConnections, ...connections } = createConnections(openShell);

  async function prepare(spec: MachineSpec, packages: string | undefined): Promise<void> {
    const helper = () => execShell(cluster, objectName(spec.id), HELPER);
    if (settings.ROUSE_KUBERNETES_FIREWALL === "both") await scriptOutput(helper, firewallScript(await openings));
    await fillDisk(helper, { snapshot: spec.snapshot, packages }, layers);
    // After a pause, because the container's end would cut this answer off.
    await scriptOutput(helper, `(sleep 0.1; : >${GO_AHEAD}) &>/dev/null &`);
  }

  async function sleep(id: string): Promise<void> {
    dropConnections(id);
    await deletePod(cluster, id);
  }

  async function remove(id: string): Promise<void> {
    await sleep(id);
    await deleteClaim(cluster, id);
  }

  return {
    ...connections,
    baseImage: settings.ROUSE_KUBERNETES_IMAGE ?? "",
    start: (spec) =>
      followPod(cluster, spec, {
        absent: async () => createPod(cluster, spec, settings, await openings),
        // The pod may be another process's, made for other packages.
        preparing: (pod) => prepare(spec, pod?.metadata?.annotations?.[PACKAGES_ANNOTATION]),
        running: () => furnish(() => openShell(spec.id), spec, layers).then(() => true),
      }),
    sleep,
    remove,
    async list() {
      const { core, namespace } = cluster;
      const claims = await ask(core.listNamespacedPersistentVolumeClaim({ namespace, labelSelector: MACHINE_LABEL }));
      return claims?.items.flatMap(({ metadata }) => metadata?.labels?.[MACHINE_LABEL] ?? []) ?? [];
    },
    async capture(id, layer) {
      await sleep(id);
      await followPod(
        cluster,
        { id },
        {
          absent: async () => createPod(cluster, { id, ...TOKEN_SIZE }, settings, await openings),
          async preparing() {
            const helper = () => execShell(cluster, objectName(id), HELPER, true);
            const disk = await packDisk(helper);
            await layers.put(layer, disk).finally(() => disk.destroy());
            return true;
          },
        },
      );
      await remove(id);
    },
    storeDirectory: layers.storeDirectory,
    hasLayer: layers.hasLayer,
    removeLayer: layers.removeLayer,
  };
}
