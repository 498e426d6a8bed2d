import { eq } from "drizzle-orm";
import type { TurnSetting } from "../agent/turn-setting.ts";
import { describeError, Refusal } from "../errors.ts";
import { gitGateway } from "../git/gateway.ts";
import { imageVariables } from "../images/mounted-image.ts";
import { type RunningMachine, startMachine } from "../machines/running-machine.ts";
import { machines } from "../machines/tables.ts";
import { post } from "../outbox/post.ts";
import { discardSnapshot } from "../snapshots/choose-snapshot.ts";
import { inChange } from "../store/change.ts";
import { appendEntries } from "../threads/transcript.ts";
import { lockThread } from "../threads/update-thread.ts";
import { fromHome } from "../tool-caches/paths.ts";
import type { EnvironmentEntry } from "./entries.ts";
import { type MachinePlan, turnName } from "./machine-plan.ts";
import { LIMITS } from "./sizes.ts";

function tellOfWait({ hub, thread }: TurnSetting, text: string): void {
  inChange(hub, async (change) => {
    await appendEntries(change, await lockThread(change.tx, thread.id), [{ type: "warning", text }]);
    if (thread.home) await post(change, thread.home, { type: "notice", markdown: text }, thread.id);
  }).catch((err) => hub.log.warn({ err, threadId: thread.id }, "A thread was not told why its machine waits"));
}

function start(setting: TurnSetting, { size, image, snapshot, caches }: MachinePlan): Promise<RunningMachine> {
  const { hub, thread, variables, masker } = setting;
  const onWait = (reason: string) => tellOfWait(setting, reason);
  return startMachine(hub, {
    spec: { id: thread.machineId, ...LIMITS[size], snapshot, caches, packages: image?.layer, onWait },
    fence: { holder: thread.id, number: thread.fence },
    variables: { ...imageVariables(image), ...variables.shell },
    gateway: gitGateway(hub, thread.id, masker),
    notes: { image, turn: turnName(thread) },
  });
}

/** A snapshot is only a cache: a new machine that will not start on it, twice over, starts without. */
async function create(setting: TurnSetting, isSecondTry = false): Promise<RunningMachine> {
  const { hub, thread, plan } = setting;
  try {
    return await start(setting, plan);
  } catch (error) {
    const { snapshot } = plan;
    if (!snapshot || error instanceof Refusal) throw error;
    await hub.machines.remove(thread.machineId);
    await hub.db.delete(machines).where(eq(machines.id, thread.machineId));
    if (!isSecondTry) return create(setting, true);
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
