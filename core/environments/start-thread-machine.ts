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
import { chooseImage, turnName } from "./machine-plan.ts";
import { LIMITS } from "./sizes.ts";

function tellOfWait({ hub, thread }: TurnSetting, text: string): void {
  inChange(hub, async (change) => {
    await appendEntries(change, await lockThread(change.tx, thread.id), [{ type: "warning", text }]);
    if (thread.home) await post(change, thread.home, { type: "notice", markdown: text }, thread.id);
  }).catch((err) => hub.log.warn({ err, threadId: thread.id }, "A thread was not told why its machine waits"));
}

function start(setting: TurnSetting, onRestart: () => void): Promise<RunningMachine> {
  const { hub, thread, variables, masker } = setting;
  const { size, image, snapshot, caches } = setting.plan;
  const onWait = (reason: string) => tellOfWait(setting, reason);
  return startMachine(hub, {
    spec: { id: thread.machineId, ...LIMITS[size], snapshot, caches, packages: image?.layer, onWait },
    fence: { holder: thread.id, number: thread.fence },
    variables: { ...imageVariables(image), ...variables.shell },
    gateway: gitGateway(hub, thread.id, masker),
    notes: { image, turn: turnName(thread) },
    onRestart,
  });
}

/** A snapshot is only a cache: a new machine that will not start on it, twice over, starts without. */
async function create(setting: TurnSetting, onRestart: () => void, isSecondTry = false): Promise<RunningMachine> {
  const { hub, thread, plan } = setting;
  try {
    return await start(setting, onRestart);
  } catch (error) {
    const { snapshot } = plan;
    if (!snapshot || error instanceof Refusal) throw error;
    await hub.machines.remove(thread.machineId);
    await hub.db.delete(machines).where(eq(machines.id, thread.machineId));
    if (!isSecondTry) return create(setting, onRestart, true);
    Object.assign(plan, { snapshot: undefined, noSnapshotReason: `The snapshot is damaged. ${describeError(error)}` });
    const machine = await start(setting, onRestart);
    await discardSnapshot(hub, thread.projectId, snapshot);
    return machine;
  }
}

/** Makes, wakes or adopts a thread's machine, as its plan says. */
export async function startThreadMachine(
  setting: TurnSetting,
  report: (entry: EnvironmentEntry) => void,
  onRestart: () => void,
): Promise<RunningMachine> {
  const { hub, thread, plan } = setting;
  if (plan.needsRestart) {
    // Work may have begun there since the turn did.
    const [latest] = await hub.db.select().from(machines).where(eq(machines.id, thread.machineId));
    if (latest) Object.assign(plan, await chooseImage(hub, thread, latest, plan.image));
  }
  if (plan.needsRestart) await hub.machines.sleep(thread.machineId);
  plan.needsRestart = false;
  if (setting.hasMachine) return start(setting, onRestart);

  const machine = await create(setting, onRestart);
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
