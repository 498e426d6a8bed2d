import type { Environment } from "../config.ts";
import { Refusal } from "../errors.ts";
import type { DriverKind } from "./containers/driver-kind.ts";
import { DRIVER_NAMES, type DriverName, type DriverSettings } from "./containers/settings.ts";
import { ensureBaseImage } from "./local/base-image.ts";
import { findHostFault } from "./local/host-faults.ts";
import { createLocalDriver } from "./local/local-driver.ts";

export interface ChosenDriver extends Pick<DriverKind, "open"> {
  name: DriverName;
  /** Refuses with the cause if machines cannot run, and otherwise builds their base image unless it is there. */
  prepare(cacheDirectory: string): Promise<void>;
}

// Client libraries are large, so each is loaded only when its driver is considered.
const KINDS: Record<DriverName, (settings: DriverSettings, env: Environment) => Promise<DriverKind>> = {
  local: async (settings) => ({
    findFault: findHostFault,
    ensureImage: ensureBaseImage,
    open: (places) => createLocalDriver({ ...places, allowedRanges: settings.ROUSE_ALLOWED_RANGES }),
  }),
  docker: async (settings, env) => (await import("./docker/docker-kind.ts")).dockerKind(settings, env),
  kubernetes: async (settings, env) => (await import("./kubernetes/kubernetes-kind.ts")).kubernetesKind(settings, env),
};

/**
 * The driver that ROUSE_MACHINES names, or else the first that works here. If none does, it is the usual one for
 * this system: set-up may yet install what that lacks, and a web process runs no machines.
 */
export async function chooseDriver(settings: DriverSettings, env: Environment): Promise<ChosenDriver> {
  async function load(name: DriverName, otherFaults: string[] = []): Promise<ChosenDriver> {
    const kind = await KINDS[name](settings, env);
    async function prepare(cacheDirectory: string): Promise<void> {
      const fault = await kind.findFault();
      if (fault) throw new Refusal("CONFLICT", [fault, ...otherFaults].join("\n"));
      await kind.ensureImage(cacheDirectory);
    }
    return { name, prepare, open: kind.open };
  }

  if (settings.ROUSE_MACHINES) return load(settings.ROUSE_MACHINES);
  const usual = process.platform === "linux" ? "local" : "docker";
  const otherFaults: string[] = [];
  for (const name of DRIVER_NAMES) {
    if (name === "kubernetes" && !settings.ROUSE_KUBERNETES_IMAGE) continue;
    const fault = await (await KINDS[name](settings, env)).findFault();
    if (!fault) return load(name);
    if (name !== usual) otherFaults.push(`The ${name} driver does not work here either: ${fault}`);
  }
  return load(usual, otherFaults);
}
