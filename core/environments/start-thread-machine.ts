import { eq } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { describeError } from "../errors.ts";
import { gitGateway } from "../git/gateway.ts";
import { imageVariables } from "../images/mounted-image.ts";
import { type RunningMachine, startMachine } from "../machines/running-machine.ts";
import { machines } from "../machines/tables.ts";
import { discardSnapshot } from "../snapshots/choose-snapshot.ts";
import { fromHome } from "../tool-caches/paths.ts";
import type { EnvironmentEntry } from "./entries.ts";
import { type MachinePlan, turnName } from "./machine-plan.ts";
import { LIMITS } from "./sizes.ts";

function start(
  { hub, thread, variables, masker }: TurnSetting,
  { size, image, snapshot, caches }: MachinePlan,
): Promise<RunningMachine> {
  return startMachine(hub, {
    spec: { id: thread.machineId, ...LIMITS[size], snapshot, caches, packages: image?.layer },
    fence: { holder: thread.id, number: thread.fence },
    variables: { ...imageVariables(image), ...variables.shell },
    gateway: gitGateway(hub, thread.id, masker),
    notes: { image, turn: turnName(thread) },
  });
}

/** A snapshot is only a cache: a new machine that will not start on it starts without. */
async function create(setting: TurnSetting): Promise<RunningMachine> {
  const { hub, thread, plan } = setting;
  try {
    return await start(setting, plan);
  } catch (error) {
    const { snapshot } = plan;
    if (!snapshot) throw error;
    await hub.machines.remove(thread.machineId);
    await hub.db.delete(machines).where(eq(machines.id, thread.machineId));
    Object.assign(plan, { snapshot: undefined, noSnapshotReason: `The snapshot is damaged. ${describeError(error)}` });
    const machine = await start(setting, plan);
    await discardSnapshot(hub, thread.projectId, snapshot);
    return machine;
  }
}

/** Makes, wakes or adopts a thread's machine, as its plan says. */
export async function startThreadMachine(
  setting: TurnSetting,
  report: (entry: EnvironmentEntry) => void,
): Promise<RunningMachine> {
  const { hub, thread, plan } = setting;
  if (plan.needsRestart) await hub.machines.sleep(thread.machineId);
  plan.needsRestart = false;
  if (setting.hasMachine) return start(setting, plan);

  const machine = await create(setting);
  setting.hasMachine = true;
  const { size, snapshot, noSnapshotReason: reason, caches } = plan;
  report({
    type: "machine_created",
    size,
    fromSnapshot: Boolean(snapshot),
    reason,
    toolCaches: caches.map(({ path }) => fromHome(path)),
  });
  return machine;
}
