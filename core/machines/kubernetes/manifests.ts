import type { V1Container, V1PersistentVolumeClaim, V1Pod } from "@kubernetes/client-node";
import { CAPABILITIES, MACHINE_VARIABLES } from "../base-system/process.ts";
import { HELPER_CAPABILITIES, HELPER_MEMORY_BYTES, IDLE_COMMAND } from "../containers/container-process.ts";
import type { DriverSettings } from "../containers/settings.ts";
import { MACHINE_USER, type MachineSpec, PACKAGES_PATH } from "../driver.ts";

export const MACHINE_LABEL = "rouse/machine";
export const PACKAGES_ANNOTATION = "rouse/packages";
export const [HELPER, MACHINE] = ["prepare", "machine"];

/** A container's root cannot be a volume, so each of these is mounted from the machine's. */
export const KEPT_DIRECTORIES = ["etc", "home", "mnt", "opt", "root", "srv", "tmp", "usr", "var", "workspace"];
/** In the helper container: the whole volume, and the file that lets the machine start. */
export const [DISK, GO_AHEAD] = ["/disk", "/run/go-ahead"];

const USUAL_DISK_BYTES = 2 ** 33;
const HELPER_CPUS = 2;

const millicores = (cpus: number): string => `${Math.ceil(cpus * 1000)}m`;

export const objectName = (id: string): string => `machine-${id}`;
const metadata = (id: string) => ({ name: objectName(id), labels: { [MACHINE_LABEL]: id } });

export function claimManifest(spec: MachineSpec, settings: DriverSettings): V1PersistentVolumeClaim {
  return {
    metadata: metadata(spec.id),
    spec: {
      accessModes: ["ReadWriteOnce"],
      storageClassName: settings.ROUSE_KUBERNETES_STORAGE_CLASS,
      resources: { requests: { storage: String(spec.diskBytes ?? USUAL_DISK_BYTES) } },
    },
  };
}

function container(name: string, uid: number, capabilities: string[], settings: DriverSettings): V1Container {
  return {
    name,
    image: settings.ROUSE_KUBERNETES_IMAGE,
    imagePullPolicy: "IfNotPresent",
    env: Object.entries(MACHINE_VARIABLES).map(([name, value]) => ({ name, value })),
    securityContext: { runAsUser: uid, runAsGroup: uid, capabilities: { drop: ["ALL"], add: capabilities } },
  };
}

/** Waits while the hub closes the network and fills the disk through it. It runs nothing from that disk. */
function helperContainer(spec: MachineSpec, settings: DriverSettings): V1Container {
  // A request is also a share of a busy node. Up to the machine's own, it costs the pod nothing.
  const cpus = Math.min(Math.max(spec.cpus * settings.ROUSE_KUBERNETES_RESERVE, 0.1), HELPER_CPUS);
  const capabilities = settings.ROUSE_KUBERNETES_FIREWALL === "both" ? HELPER_CAPABILITIES : CAPABILITIES;
  return {
    ...container(HELPER, 0, capabilities, settings),
    command: ["bash", "-c", `trap 'exit 1' TERM; until [[ -e ${GO_AHEAD} ]]; do sleep 0.05; done`],
    volumeMounts: [{ name: "disk", mountPath: DISK }],
    resources: {
      limits: { cpu: millicores(HELPER_CPUS), memory: String(HELPER_MEMORY_BYTES) },
      requests: { cpu: millicores(cpus), memory: "16Mi" },
    },
  };
}

function machineContainer(spec: MachineSpec, settings: DriverSettings): V1Container {
  const share = (part: number) => ({
    cpu: millicores(spec.cpus * part),
    memory: String(Math.ceil(spec.memoryBytes * part)),
  });
  const packages = { name: "disk", mountPath: PACKAGES_PATH, subPath: `packages/${spec.packages}`, readOnly: true };
  return {
    ...container(MACHINE, MACHINE_USER.uid, CAPABILITIES, settings),
    command: IDLE_COMMAND,
    volumeMounts: [
      ...KEPT_DIRECTORIES.map((name) => ({ name: "disk", mountPath: `/${name}`, subPath: `root/${name}` })),
      ...(spec.packages ? [packages] : []),
      { name: "run", mountPath: "/run" },
      { name: "shm", mountPath: "/dev/shm" },
    ],
    resources: {
      // What is written outside the kept directories lands on the node's own disk.
      limits: { ...share(1), "ephemeral-storage": "1Gi" },
      requests: { ...share(settings.ROUSE_KUBERNETES_RESERVE), "ephemeral-storage": "1Mi" },
    },
  };
}

export function podManifest(spec: MachineSpec, settings: DriverSettings): V1Pod {
  return {
    metadata: { ...metadata(spec.id), annotations: { [PACKAGES_ANNOTATION]: spec.packages ?? "" } },
    spec: {
      securityContext: {
        seccompProfile: { type: "RuntimeDefault" },
        sysctls: [{ name: "net.ipv4.ip_unprivileged_port_start", value: "0" }],
      },
      ...settings.ROUSE_KUBERNETES_POD_SPEC,
      hostname: "machine",
      runtimeClassName: settings.ROUSE_KUBERNETES_RUNTIME_CLASS,
      automountServiceAccountToken: false,
      enableServiceLinks: false,
      restartPolicy: "Never",
      terminationGracePeriodSeconds: 1,
      initContainers: [helperContainer(spec, settings)],
      containers: [machineContainer(spec, settings)],
      volumes: [
        { name: "disk", persistentVolumeClaim: { claimName: objectName(spec.id) } },
        ...["run", "shm"].map((name) => ({ name, emptyDir: { medium: "Memory" } })),
      ],
    },
  };
}
