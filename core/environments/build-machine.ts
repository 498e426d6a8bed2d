import { readOnlyGateway } from "../git/gateway.ts";
import { imageVariables, type MountedImage } from "../images/mounted-image.ts";
import { type RunningMachine, startMachine } from "../machines/running-machine.ts";
import type { BuildRun } from "./build-job.ts";
import { LIMITS, type MachineSize } from "./sizes.ts";

export function startBuildMachine(
  { hub, machineId, handedOver }: BuildRun,
  projectId: string,
  size: MachineSize,
  image: MountedImage | null,
): Promise<RunningMachine> {
  handedOver.throwIfAborted();
  return startMachine(hub, {
    spec: { id: machineId, ...LIMITS[size], packages: image?.layer },
    fence: { holder: machineId, number: 1 },
    variables: imageVariables(image),
    gateway: readOnlyGateway(hub, projectId, hub.masker),
    notes: { image, isScratch: true },
  });
}
