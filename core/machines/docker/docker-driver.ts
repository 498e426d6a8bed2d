import { setTimeout as delay } from "node:timers/promises";
import type Docker from "dockerode";
import { shared } from "../../shared.ts";
import { createConnections } from "../containers/connections.ts";
import type { DriverPlaces } from "../containers/driver-kind.ts";
import { findOpenings, firewallScript } from "../containers/firewall.ts";
import { furnish } from "../containers/furnish.ts";
import type { DriverSettings } from "../containers/settings.ts";
import { createStoredLayers } from "../containers/stored-layers.ts";
import type { MachineDriver, MachineSpec } from "../driver.ts";
import { scriptOutput } from "../shell.ts";
import { baseImageName, ensureBaseImage, hasImage } from "./base-image.ts";
import {
  HUB_LABEL,
  layerImage,
  MACHINE_LABEL,
  machineContainer,
  machineName,
  networkContainer,
  networkName,
  PACKAGES_LABEL,
} from "./container-options.ts";
import { CONFLICT, NOT_FOUND, NOT_MODIFIED, tolerate } from "./engine.ts";
import { execShell } from "./exec.ts";
import { ensurePackagesVolume, removePackagesVolume } from "./packages.ts";

/** Two processes that work on one machine get in each other's way, and every step may be repeated. */
const RETRY_DELAYS_MS = [100, 400, 1000, 3000];

async function patiently(work: () => Promise<unknown>, [pauseMs, ...later] = RETRY_DELAYS_MS): Promise<void> {
  await work().catch((error) => (pauseMs ? delay(pauseMs).then(() => patiently(work, later)) : Promise.reject(error)));
}

/** A machine is two containers: one holds its network, and the other is the machine, whose writable layer is its disk. */
export function createDockerDriver(docker: Docker, settings: DriverSettings, places: DriverPlaces): MachineDriver {
  const baseImage = baseImageName(settings.ROUSE_DOCKER_FROM);
  const layers = createStoredLayers(places.objects);
  const openings = findOpenings(settings);
  const machine = (id: string) => docker.getContainer(machineName(id));
  const network = (id: string) => docker.getContainer(networkName(id));
  const openShell = (id: string) => execShell(machine(id));
  const { drop: dropConnections, ...connections } = createConnections(openShell);

  const inspect = (container: Docker.Container) => container.inspect().catch(tolerate(NOT_FOUND));
  const stop = (container: Docker.Container) => container.stop({ t: 0 }).catch(tolerate(NOT_MODIFIED, NOT_FOUND));
  const removeImage = (layer: string) => docker.getImage(layerImage(layer)).remove().catch(tolerate(NOT_FOUND));
  function commit(container: Docker.Container, layer: string): Promise<unknown> {
    const [repo, tag] = layerImage(layer).split(":");
    return container.commit({ repo, tag });
  }
  const ensureImage = shared(() => ensureBaseImage(docker, settings.ROUSE_DOCKER_FROM));

  async function startNetwork(id: string, exists: boolean): Promise<void> {
    if (!exists)
      await docker.createContainer(networkContainer(id, baseImage, places.dataDirectory)).catch(tolerate(CONFLICT));
    await network(id).start().catch(tolerate(NOT_MODIFIED));
    await scriptOutput(() => execShell(network(id)), firewallScript(await openings));
  }

  async function createMachine(spec: MachineSpec): Promise<void> {
    const [host, wasRemade] = await Promise.all([docker.info(), hasImage(docker, layerImage(spec.id))]);
    const layer = wasRemade ? spec.id : spec.snapshot;
    const capped = {
      ...spec,
      cpus: Math.min(spec.cpus, host.NCPU),
      memoryBytes: Math.min(spec.memoryBytes, host.MemTotal),
    };
    await docker
      .createContainer(machineContainer(capped, layer ? layerImage(layer) : baseImage))
      .catch(tolerate(CONFLICT));
  }

  async function wake(spec: MachineSpec): Promise<void> {
    const [own, holder] = await Promise.all([inspect(machine(spec.id)), inspect(network(spec.id))]);
    if (own?.State.Running) {
      if (holder?.State.Running && Date.parse(holder.State.StartedAt) <= Date.parse(own.State.StartedAt)) return;
      await stop(machine(spec.id));
    }
    await ensureImage();
    if (spec.packages) await ensurePackagesVolume(docker, layers, spec.packages, baseImage);
    await startNetwork(spec.id, Boolean(holder));
    // A container's mounts are fixed, so other packages take a new container, on an image of the old one's disk.
    const isOutdated = own && own.Config.Labels[PACKAGES_LABEL] !== (spec.packages ?? "");
    if (isOutdated) {
      await commit(docker.getContainer(own.Id), spec.id);
      await docker.getContainer(own.Id).remove();
    }
    if (!own || isOutdated) await createMachine(spec);
    await machine(spec.id).start().catch(tolerate(NOT_MODIFIED));
  }

  async function sleep(id: string): Promise<void> {
    dropConnections(id);
    await patiently(() => Promise.all([stop(machine(id)), stop(network(id))]));
  }

  async function remove(id: string): Promise<void> {
    dropConnections(id);
    await patiently(async () => {
      await stop(machine(id));
      await machine(id).remove().catch(tolerate(NOT_FOUND));
      await removeImage(id);
      // Last, because this is the container that `list` finds.
      await stop(network(id));
      await network(id).remove().catch(tolerate(NOT_FOUND));
    });
  }

  return {
    ...connections,
    baseImage,
    start: (spec) =>
      patiently(async () => {
        await wake(spec);
        await furnish(() => openShell(spec.id), spec, layers);
      }),
    sleep,
    remove,
    async list() {
      const found = await docker.listContainers({
        all: true,
        filters: { label: [`${HUB_LABEL}=${places.dataDirectory}`] },
      });
      return found.flatMap(({ Labels }) => Labels[MACHINE_LABEL] ?? []);
    },
    async capture(id, layer) {
      await sleep(id);
      await commit(machine(id), layer);
      await remove(id);
    },
    storeDirectory: layers.storeDirectory,
    hasLayer: async (layer) => (await hasImage(docker, layerImage(layer))) || layers.hasLayer(layer),
    async removeLayer(layer) {
      await Promise.all([removeImage(layer), removePackagesVolume(docker, layer), layers.removeLayer(layer)]);
    },
  };
}
