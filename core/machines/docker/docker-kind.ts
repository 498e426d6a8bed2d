import Docker from "dockerode";
import type { Environment } from "../../config.ts";
import { describeError } from "../../errors.ts";
import type { DriverKind } from "../containers/driver-kind.ts";
import type { DriverSettings } from "../containers/settings.ts";
import { ensureBaseImage } from "./base-image.ts";
import { createDockerDriver } from "./docker-driver.ts";
import { findSocket } from "./engine.ts";

const PROBE_TIMEOUT_MS = 10_000;

export function dockerKind(settings: DriverSettings, env: Environment): DriverKind {
  const socketPath = findSocket(env);
  // The library would otherwise fill these in from the process's own DOCKER_ variables.
  const address = { socketPath, host: undefined, protocol: "http" } as const;
  const docker = new Docker(address);
  return {
    async findFault() {
      if (!socketPath.startsWith("/"))
        return "DOCKER_HOST must name a Unix socket, such as unix:///var/run/docker.sock.";
      return new Docker({ ...address, timeout: PROBE_TIMEOUT_MS }).info().then(
        ({ OSType }) => (OSType === "linux" ? undefined : "Switch Docker to Linux containers."),
        (error) =>
          error.code === "EACCES"
            ? `This user may not use ${socketPath}. Join the group that owns it, or set DOCKER_HOST.`
            : `No Docker or Podman answers at ${socketPath} (${describeError(error)}). Start one, or set DOCKER_HOST.`,
      );
    },
    ensureImage: () => ensureBaseImage(docker, settings.ROUSE_DOCKER_FROM),
    open: (places) => createDockerDriver(docker, settings, places),
  };
}
