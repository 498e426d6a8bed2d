import type { ContainerCreateOptions, HostConfig, MountSettings } from "dockerode";
import { CAPABILITIES, MACHINE_ENVIRONMENT, OOM_SCORE, PROCESS_LIMIT } from "../base-system/process.ts";
import { HELPER_CAPABILITIES, HELPER_MEMORY_BYTES, IDLE_COMMAND } from "../containers/container-process.ts";
import { MACHINE_USER, type MachineSpec, PACKAGES_PATH } from "../driver.ts";

/** Hubs may share an engine, so each marks its machines with its data folder. */
export const HUB_LABEL = "rouse.hub";
export const MACHINE_LABEL = "rouse.machine";
export const UNPACKER_LABEL = "rouse.unpacks";
export const PACKAGES_LABEL = "rouse.packages";

export const machineName = (id: string): string => `rouse-${id}`;
export const networkName = (id: string): string => `rouse-${id}-network`;
export const layerImage = (layer: string): string => `localhost/rouse-layer:${layer}`;
export const layerVolume = (layer: string): string => `rouse-layer-${layer}`;

function idleContainer(Image: string, User: string, host: HostConfig): ContainerCreateOptions {
  return {
    Image,
    User,
    Entrypoint: IDLE_COMMAND,
    Cmd: [],
    Env: MACHINE_ENVIRONMENT,
    WorkingDir: "/",
    HostConfig: {
      CapDrop: ["ALL"],
      PidsLimit: PROCESS_LIMIT,
      OomScoreAdj: OOM_SCORE,
      LogConfig: { Type: "none", Config: {} },
      Tmpfs: { "/run": "exec,mode=755", "/run/rouse": "exec,mode=1777" },
      ...host,
    },
  };
}

const helperContainer = (image: string, host: HostConfig): ContainerCreateOptions =>
  idleContainer(image, "0", { CapAdd: HELPER_CAPABILITIES, Memory: HELPER_MEMORY_BYTES, ...host });

function packagesMount(layer: string, ReadOnly: boolean): MountSettings {
  return { Type: "volume", Source: layerVolume(layer), Target: PACKAGES_PATH, ReadOnly };
}

/** Owns the machine's network and its firewall, which root in the machine therefore cannot change. */
export function networkContainer(id: string, image: string, hub: string): ContainerCreateOptions {
  return {
    ...helperContainer(image, { NetworkMode: "bridge", Sysctls: { "net.ipv4.ip_unprivileged_port_start": "0" } }),
    name: networkName(id),
    Hostname: "machine",
    Labels: { [HUB_LABEL]: hub, [MACHINE_LABEL]: id },
  };
}

export function unpackerContainer(layer: string, image: string): ContainerCreateOptions {
  return {
    ...helperContainer(image, { NetworkMode: "none", Mounts: [packagesMount(layer, false)] }),
    Labels: { [UNPACKER_LABEL]: layer },
  };
}

export function machineContainer(spec: MachineSpec, image: string): ContainerCreateOptions {
  return {
    ...idleContainer(image, MACHINE_USER.name, {
      CapAdd: CAPABILITIES,
      NetworkMode: `container:${networkName(spec.id)}`,
      NanoCpus: Math.round(spec.cpus * 1e9),
      Memory: spec.memoryBytes,
      MemorySwap: spec.memoryBytes,
      ShmSize: Math.round(spec.memoryBytes / 2),
      Mounts: spec.packages ? [packagesMount(spec.packages, true)] : [],
    }),
    name: machineName(spec.id),
    Labels: { [PACKAGES_LABEL]: spec.packages ?? "" },
  };
}
